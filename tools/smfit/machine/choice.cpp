#include "machine/choice.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "machine/gpus.hpp"
#include "os/system.hpp"
#include "smfit/placement.hpp"
#include "util/error.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::machine {
namespace {

using detail::machine::folded;
using detail::machine::parts;
using detail::machine::variable;
using detail::machine::warn;

struct candidates {
  std::vector<gpu> visible;
  std::vector<gpu> fitting;
  // The reason says why no GPU fits.
  std::string reason;
  std::vector<diagnostic> diagnostics;
};

bool has_gpu(const std::vector<gpu>& gpus, const gpu& device) {
  return util::any_of(gpus, [&device](const gpu& other) { return other.uuid == device.uuid; });
}

std::string capabilities_of(const std::vector<gpu>& gpus) {
  std::vector<std::string> numbers;
  for (const gpu& device : gpus) {
    const std::string number = device.capability ? to_string(*device.capability) : "unknown";
    if (!util::contains(numbers, number)) {
      numbers.push_back(number);
    }
  }
  return util::join(numbers, ", ");
}

void keep_those_with_decompression(candidates& gpus, topology& machine) {
  const auto able = gpus_by_driver(machine, true);
  gpus.reason = able ? "hw_decompression is required, and the GPUs that would fit (" +
                           capabilities_of(gpus.fitting) + ") lack it"
                     : "hw_decompression is required, and whether a GPU has it is unknown";
  util::erase_if(gpus.fitting,
                 [&able](const gpu& device) { return !able || !has_gpu(*able, device); });
}

// Where no GPU is sure to run the images, a Tegra part may still do.
void consider_not_guaranteed(candidates& gpus, const needs& required, topology& machine) {
  std::vector<gpu> doubtful = util::filtered(gpus.visible, [&required](const gpu& device) {
    return device.capability && util::any_of(required.images, [&device](const image& code) {
             return runs_without_guarantee(code, *device.capability);
           });
  });
  if (doubtful.empty()) {
    return;
  }
  const std::string doubt = "another GPU's cubin is not guaranteed to run on a Tegra part (" +
                            capabilities_of(doubtful) + ")";
  if (required.try_not_guaranteed) {
    warn(machine.diagnostics, doubt + ". It is tried.");
    gpus.fitting = std::move(doubtful);
  } else {
    gpus.reason +=
        "; " + doubt + ". To try it, pass --try-not-guaranteed or set SMFIT_TRY_NOT_GUARANTEED=1";
  }
}

candidates find_candidates(const needs& required) {
  topology machine = discover_machine();
  // Unknown is not "no GPU": a Jetson has no NVML, and only CUDA knows its order of mixed GPUs.
  if (!machine.gpus) {
    machine.gpus = gpus_by_driver(machine, false);
    if (machine.gpus) {
      warn(machine.diagnostics, "the CUDA driver was asked instead.");
    }
  }
  candidates gpus;
  if (!machine.gpus) {
    gpus.reason = "the GPUs are unknown";
  } else if (machine.gpus->empty()) {
    const auto list = variable("CUDA_VISIBLE_DEVICES");
    gpus.reason = "CUDA sees no GPU";
    gpus.reason += list ? " with CUDA_VISIBLE_DEVICES=" + util::in_quotes(*list) : "";
  } else {
    gpus.visible = *machine.gpus;
    gpus.fitting = fitting_gpus(gpus.visible, required.images);
    gpus.reason = "the images (" + to_string(required.images) + ") run on no visible GPU (" +
                  capabilities_of(gpus.visible) + ")";
    if (gpus.fitting.empty()) {
      consider_not_guaranteed(gpus, required, machine);
    }
  }
  if (required.decompression && !gpus.fitting.empty()) {
    keep_those_with_decompression(gpus, machine);
  }
  gpus.diagnostics = machine.diagnostics;
  return gpus;
}

// Returns the GPU that CTest has allocated, unless that does not fit. CTest says "id:<id>,slots:1".
// An id is a position among the visible GPUs, or a UUID in lower case with underscores, since CTest
// allows no other characters. "any" leaves the choice open.
std::optional<gpu> allocated_gpu(const candidates& gpus, std::vector<diagnostic>& diagnostics) {
  const std::string allocation = variable("CTEST_RESOURCE_GROUP_0_GPUS").value_or("id:any");
  std::string_view id = parts(allocation, ',').front();
  if (detail::remove_prefix(id, "id:") && id == "any") {
    return std::nullopt;
  }
  for (std::size_t position = 0; position < gpus.visible.size(); ++position) {
    const gpu& device = gpus.visible[position];
    const bool by_position = id == std::to_string(position);
    if (!by_position && folded(id) != folded(device.uuid)) {
      continue;
    }
    if (has_gpu(gpus.fitting, device)) {
      return device;
    }
    warn(diagnostics,
         "CTest allocated " + device.uuid +
             ", which does not fit. Another GPU is used, perhaps together with another test.");
    return std::nullopt;
  }
  throw util::error("CTest allocated the GPU " + util::in_quotes(id) +
                    ", which is neither the position nor the UUID of a visible one.");
}

void bind_to(const gpu& device, std::vector<diagnostic>& diagnostics) {
  try {
    if (!device.pci.cpus.empty() && !os::bind_to_cpus(device.pci.cpus)) {
      warn(diagnostics, "this process may use none of its GPU's CPUs (" +
                            cpu_ranges(device.pci.cpus) + "), so its affinity stays as it is.");
    }
  } catch (const util::error& problem) {
    warn(diagnostics, std::string("cannot bind to the GPU's CPUs: ") + problem.what());
  }
}

outcome<process_grid> grid_of(const needs& required, const job_rank& job) {
  const auto [rows, columns] =
      required.grid.value_or(std::pair(std::max(job.size, job.rank + 1), 1));
  // Where the launcher does not tell the job's size, the grid does, if it has room for this rank.
  const long long places =
      std::min<long long>(1LL * rows * columns, std::numeric_limits<int>::max());
  const int ranks = job.size > 0 ? job.size : static_cast<int>(std::max(places, job.rank + 1LL));
  outcome<process_grid> grid = process_grid::create(rows, columns, ranks, required.order);
  if (job.launcher == job_launcher::none && rows > 0 && columns > 0 && places > 1) {
    grid.diagnostics.back().message += " Start it through torchrun, mpirun or srun.";
  }
  return grid;
}

}  // namespace

choice choose_gpu(const needs& required) {
  choice chosen;
  // Keeps the diagnostics, and returns whether none of them is an error.
  const auto is_fine = [&chosen](const std::vector<diagnostic>& diagnostics) {
    util::append(chosen.diagnostics, diagnostics);
    return !has_error(diagnostics);
  };
  const bool has_rank = !required.only_checks && !required.is_under_ctest;
  const outcome<job_rank> rank = has_rank ? current_rank() : outcome<job_rank>{job_rank(), {}};
  if (!is_fine(rank.diagnostics) || !rank.value) {
    return chosen;
  }
  const job_rank& job = *rank.value;
  const outcome<process_grid> grid = grid_of(required, job);
  if (!is_fine(grid.diagnostics) || !grid.value) {
    return chosen;
  }
  const candidates gpus = find_candidates(required);
  const bool is_alone = job.launcher == job_launcher::none;
  const auto best =
      is_alone ? fastest_gpu(gpus.fitting) : gpu_for_rank(gpus.fitting, job.local_rank);
  if (!is_fine(gpus.diagnostics) || !best) {
    chosen.reason = gpus.reason;
    return chosen;
  }
  std::vector<std::string>& variables = chosen.variables.emplace();
  if (!required.only_checks) {
    const gpu device =
        required.is_under_ctest ? allocated_gpu(gpus, chosen.diagnostics).value_or(*best) : *best;
    const grid_position place = grid.value->position_of(job.rank).value_or(grid_position());
    variables = {"SMFIT_DEVICE_UUID=" + device.uuid, "SMFIT_GRID_ROW=" + std::to_string(place.row),
                 "SMFIT_GRID_COL=" + std::to_string(place.col)};
    if (is_alone) {
      variables.push_back("CUDA_VISIBLE_DEVICES=" + device.uuid);
    }
    bind_to(device, chosen.diagnostics);
  }
  return chosen;
}

}  // namespace smfit::machine
