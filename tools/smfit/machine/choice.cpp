#include "machine/choice.hpp"

#include <algorithm>
#include <utility>

#include "machine/gpus.hpp"
#include "os/system.hpp"
#include "smfit/placement.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace smfit::machine {
namespace {

using detail::machine::folded;
using detail::machine::parts;
using detail::machine::variable;
using detail::machine::warn;

std::string capabilities_of(const std::vector<gpu>& gpus) {
  std::vector<std::string> numbers;
  for (const gpu& device : gpus) {
    const std::string number = device.capability ? to_string(*device.capability) : "unknown";
    if (std::find(numbers.begin(), numbers.end(), number) == numbers.end()) {
      numbers.push_back(number);
    }
  }
  return util::join(numbers, ", ");
}

void keep_those_with_decompression(candidates& gpus, topology& machine) {
  const auto able = gpus_by_driver(machine, true);
  std::vector<gpu> kept;
  for (const gpu& device : gpus.fitting) {
    const auto same = [&device](const gpu& other) { return other.uuid == device.uuid; };
    if (able && std::any_of(able->begin(), able->end(), same)) {
      kept.push_back(device);
    }
  }
  gpus.reason = able ? "hw_decompression is required, and the GPUs that would fit (" +
                           capabilities_of(gpus.fitting) + ") lack it"
                     : "hw_decompression is required, and whether a GPU has it is unknown";
  gpus.fitting = std::move(kept);
}

// Where no GPU is sure to run the images, a Tegra part may still do.
void consider_not_guaranteed(candidates& gpus, const needs& required, topology& machine) {
  std::vector<gpu> doubtful;
  for (const gpu& device : gpus.visible) {
    const auto may_run = [&device](const image& code) {
      return device.capability && runs_without_guarantee(code, *device.capability);
    };
    if (std::any_of(required.images.begin(), required.images.end(), may_run)) {
      doubtful.push_back(device);
    }
  }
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

}  // namespace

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

// CTest says "id:<id>,slots:1". An id is a position among the visible GPUs, or a UUID in lower case
// with underscores, since CTest allows no other characters. "any" leaves the choice open.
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
    if (std::any_of(gpus.fitting.begin(), gpus.fitting.end(),
                    [&device](const gpu& other) { return other.uuid == device.uuid; })) {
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

}  // namespace smfit::machine
