// smfit run: picks a GPU, binds to its CPUs, and becomes the command.

#include "cli/command.hpp"

#include <algorithm>
#include <exception>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "machine/survey.hpp"
#include "os/process.hpp"
#include "os/system.hpp"
#include "smfit/placement.hpp"
#include "util/options.hpp"
#include "util/text.hpp"

namespace smfit::cli {
namespace {

using detail::machine::bare;
using detail::machine::folded;
using detail::machine::parts;
using detail::machine::variable;
using detail::machine::whole_number;

constexpr const char* help = R"(usage: smfit run [<option>...] -- <command>...

Runs the command on a GPU that fits, bound to that GPU's CPUs. Alone, it narrows
CUDA_VISIBLE_DEVICES to the fastest such GPU. Under torchrun, mpirun or srun it leaves that
variable alone, and a machine's ranks take the GPUs in turn. It exports SMFIT_DEVICE_UUID,
SMFIT_GRID_ROW and SMFIT_GRID_COL.

  --images <list>        one of these images must run on the GPU: "8.0+PTX 9.0a"
  --try-not-guaranteed   if none does, take a Tegra part on which another GPU's cubin may run;
                         SMFIT_TRY_NOT_GUARANTEED=1 in the environment does the same
  --requires <feature>   the GPU must have it: hw_decompression
  --grid <rows>x<cols>   the job's process grid
  --rank-order <order>   default, row-major or col-major
  --check                only check that a GPU fits; for a command that starts the ranks
  --ctest                take the GPU that CTest allocated, and ignore a launcher's variables

The exit status is the command's, or 77 if no GPU fits (1 under SMFIT_REQUIRE_GPU=1), or 2 for bad
input.
)";

// Diagnostics that have been printed already ended the run.
struct reported : std::exception {};

template <class T>
T value_of(const outcome<T>& result) {
  if (machine::report(result.diagnostics) || !result.value) {
    throw reported();
  }
  return *result.value;
}

struct needs {
  std::vector<image> images;
  bool decompression = false;
  bool try_not_guaranteed = false;
};

bool is_switched_on(const char* name) {
  const std::string text = variable(name).value_or("");
  const std::string word = detail::lower_case(bare(text));
  const auto among = [&word](std::initializer_list<const char*> words) {
    return std::find(words.begin(), words.end(), word) != words.end();
  };
  const bool on = among({"1", "on", "yes", "true", "y"});
  if (!on && !among({"", "0", "off", "no", "false", "n"})) {
    throw error(name + (" is " + in_quotes(text)) + ", which is neither 0 nor 1.");
  }
  return on;
}

needs read_needs(const options& given) {
  needs wanted;
  wanted.try_not_guaranteed =
      is_switched_on("SMFIT_TRY_NOT_GUARANTEED") || given.has("--try-not-guaranteed");
  if (const auto list = given.value("--images")) {
    const parsed_images parsed = parse_images(*list);
    if (parsed.images.empty()) {
      throw error("--images: " + (parsed ? "the list is empty." : parsed.error));
    }
    wanted.images = parsed.images;
  }
  for (const std::string& feature : given.values("--requires")) {
    if (folded(feature) != "hwdecompression") {
      throw error("--requires: " + in_quotes(feature) +
                  " is not a feature. The only one is hw_decompression.");
    }
    wanted.decompression = true;
  }
  return wanted;
}

// Without --grid the ranks stand in one column.
process_grid read_grid(const options& given, const job_rank& job) {
  const auto order_name = given.value("--rank-order");
  const rank_order order = value_of(parse_rank_order(order_name.value_or("default")));
  const auto shape = given.value("--grid");
  if (!shape) {
    if (order_name) {
      throw usage_error("--rank-order needs --grid.");
    }
    const int ranks = std::max(job.size, job.rank + 1);
    return value_of(process_grid::create(ranks, 1, ranks, rank_order::row_major));
  }
  const std::string text = detail::lower_case(*shape);
  const auto sides = parts(text, 'x');
  const auto rows = whole_number<int>(sides.front());
  const auto cols = whole_number<int>(sides.back());
  if (sides.size() != 2 || !rows || !cols) {
    throw error("--grid: " + in_quotes(*shape) + " is not <rows>x<cols>, such as 2x4.");
  }
  // Where the launcher does not tell the job's size, the grid does, if it has room for this rank.
  const long long places =
      std::min<long long>(1LL * *rows * *cols, std::numeric_limits<int>::max());
  const int ranks = job.size > 0 ? job.size : static_cast<int>(std::max(places, job.rank + 1LL));
  outcome<process_grid> grid = process_grid::create(*rows, *cols, ranks, order);
  if (job.launcher == job_launcher::none && *rows > 0 && *cols > 0 && (*rows > 1 || *cols > 1)) {
    grid.diagnostics.back().message += " Start it through torchrun, mpirun or srun.";
  }
  return value_of(grid);
}

struct candidates {
  std::vector<gpu> visible;
  std::vector<gpu> fitting;
  // Why none fits.
  std::string reason;
};

std::string capabilities_of(const std::vector<gpu>& gpus) {
  std::vector<std::string> numbers;
  for (const gpu& device : gpus) {
    const std::string number = device.capability ? to_string(*device.capability) : "unknown";
    if (std::find(numbers.begin(), numbers.end(), number) == numbers.end()) {
      numbers.push_back(number);
    }
  }
  return join(numbers, ", ");
}

void keep_those_with_decompression(candidates& found, topology& machine) {
  const auto able = machine::gpus_by_driver(machine, true);
  std::vector<gpu> kept;
  for (const gpu& device : found.fitting) {
    const auto same = [&device](const gpu& other) { return other.uuid == device.uuid; };
    if (able && std::any_of(able->begin(), able->end(), same)) {
      kept.push_back(device);
    }
  }
  found.reason = able ? "hw_decompression is required, and the GPUs that would fit (" +
                            capabilities_of(found.fitting) + ") lack it"
                      : "hw_decompression is required, and whether a GPU has it is unknown";
  found.fitting = std::move(kept);
}

// For when no GPU is sure to run the images.
void consider_not_guaranteed(candidates& found, const needs& wanted, topology& machine) {
  std::vector<gpu> doubtful;
  for (const gpu& device : found.visible) {
    const auto may_run = [&device](const image& code) {
      return device.capability && runs_without_guarantee(code, *device.capability);
    };
    if (std::any_of(wanted.images.begin(), wanted.images.end(), may_run)) {
      doubtful.push_back(device);
    }
  }
  if (doubtful.empty()) {
    return;
  }
  const std::string doubt = "another GPU's cubin is not guaranteed to run on a Tegra part (" +
                            capabilities_of(doubtful) + ")";
  if (wanted.try_not_guaranteed) {
    detail::machine::warn(machine.diagnostics, doubt + ". It is tried.");
    found.fitting = std::move(doubtful);
  } else {
    found.reason +=
        "; " + doubt + ". To try it, pass --try-not-guaranteed or set SMFIT_TRY_NOT_GUARANTEED=1";
  }
}

candidates find_candidates(const needs& wanted) {
  topology machine = machine::survey();
  // Unknown is not "no GPU": a Jetson has no NVML, and only CUDA knows its order of mixed GPUs.
  if (!machine.gpus) {
    machine.gpus = machine::gpus_by_driver(machine, false);
    if (machine.gpus) {
      detail::machine::warn(machine.diagnostics, "the CUDA driver was asked instead.");
    }
  }
  candidates found;
  if (!machine.gpus) {
    found.reason = "the GPUs are unknown";
  } else if (machine.gpus->empty()) {
    const auto list = variable("CUDA_VISIBLE_DEVICES");
    found.reason = "CUDA sees no GPU";
    found.reason += list ? " with CUDA_VISIBLE_DEVICES=" + in_quotes(*list) : "";
  } else {
    found.visible = *machine.gpus;
    found.fitting = fitting_gpus(found.visible, wanted.images);
    found.reason = "the images (" + to_string(wanted.images) + ") run on no visible GPU (" +
                   capabilities_of(found.visible) + ")";
    if (found.fitting.empty()) {
      consider_not_guaranteed(found, wanted, machine);
    }
  }
  if (wanted.decompression && !found.fitting.empty()) {
    keep_those_with_decompression(found, machine);
  }
  if (machine::report(machine.diagnostics)) {
    throw reported();
  }
  return found;
}

// CTest says "id:<id>,slots:1". An id is a position among the visible GPUs, or a UUID in lower case
// with underscores, since CTest allows no other characters. "any" leaves the choice open.
std::optional<gpu> allocated_gpu(const candidates& found) {
  const std::string allocation = variable("CTEST_RESOURCE_GROUP_0_GPUS").value_or("id:any");
  std::string_view id = parts(allocation, ',').front();
  if (detail::remove_prefix(id, "id:") && id == "any") {
    return std::nullopt;
  }
  for (std::size_t position = 0; position < found.visible.size(); ++position) {
    const gpu& device = found.visible[position];
    const bool by_position = id == std::to_string(position);
    if (!by_position && folded(id) != folded(device.uuid)) {
      continue;
    }
    if (std::any_of(found.fitting.begin(), found.fitting.end(),
                    [&device](const gpu& other) { return other.uuid == device.uuid; })) {
      return device;
    }
    print_error("warning: CTest allocated " + device.uuid +
                ", which does not fit. Another GPU is used, perhaps together with another test.");
    return std::nullopt;
  }
  throw error("CTest allocated the GPU " + in_quotes(id) +
              ", which is neither the position nor the UUID of a visible one.");
}

void bind_to(const gpu& device) {
  try {
    if (!device.pci.cpus.empty() && !os::bind_to_cpus(device.pci.cpus)) {
      print_error("warning: this process may use none of its GPU's CPUs (" +
                  machine::cpu_ranges(device.pci.cpus) + "), so its affinity stays as it is.");
    }
  } catch (const error& problem) {
    print_error(std::string("warning: cannot bind to the GPU's CPUs: ") + problem.what());
  }
}

int place_and_run(const options& given) {
  const bool only_check = given.has("--check");
  const bool under_ctest = given.has("--ctest");
  if (given.operands().empty()) {
    throw usage_error("run needs a command.");
  }
  if (only_check && (under_ctest || given.has("--grid"))) {
    throw usage_error("--check picks no GPU, so it takes neither --grid nor --ctest.");
  }
  const needs wanted = read_needs(given);
  const bool required = is_switched_on("SMFIT_REQUIRE_GPU");
  const job_rank job = only_check || under_ctest ? job_rank() : value_of(current_rank());
  const grid_position place = read_grid(given, job).position_of(job.rank).value_or(grid_position());

  const candidates found = find_candidates(wanted);
  const bool alone = job.launcher == job_launcher::none;
  const auto best =
      alone ? fastest_gpu(found.fitting) : gpu_for_rank(found.fitting, job.local_rank);
  if (!best) {
    print_error("no GPU fits: " + found.reason + "." +
                (required ? " SMFIT_REQUIRE_GPU makes that a failure." : ""));
    return required ? exit_not_met : exit_no_gpu;
  }
  std::vector<std::string> variables;
  if (!only_check) {
    const gpu device = under_ctest ? allocated_gpu(found).value_or(*best) : *best;
    if (alone) {
      variables.push_back("CUDA_VISIBLE_DEVICES=" + device.uuid);
    }
    variables.push_back("SMFIT_DEVICE_UUID=" + device.uuid);
    variables.push_back("SMFIT_GRID_ROW=" + std::to_string(place.row));
    variables.push_back("SMFIT_GRID_COL=" + std::to_string(place.col));
    bind_to(device);
  }
  os::become(given.operands(), variables);
}

int run(const std::vector<std::string>& arguments) {
  try {
    return place_and_run(options(arguments,
                                 {{"--images", takes::value},
                                  {"--requires", takes::values},
                                  {"--grid", takes::value},
                                  {"--rank-order", takes::value},
                                  {"--try-not-guaranteed"},
                                  {"--check"},
                                  {"--ctest"}},
                                 operands_are::last));
  } catch (const reported&) {
    return exit_bad_input;
  }
}

}  // namespace

extern const command run_command{"run", "run a command on a GPU that fits", help, run};

}  // namespace smfit::cli
