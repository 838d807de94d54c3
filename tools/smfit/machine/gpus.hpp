// Finds the machine's GPUs, for `smfit run` and `smfit devices`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "smfit/image.hpp"
#include "smfit/machine.hpp"

namespace smfit::machine {

// This is discover(), which is compiled once here for both commands.
topology discover_machine();

// Returns the GPUs that the CUDA driver shows, or only those with a decompression engine. A child
// process asks, so CUDA stays uninitialised in this one. Why there is no value goes to
// machine.diagnostics.
std::optional<std::vector<gpu>> gpus_by_driver(topology& machine, bool with_decompression);

bool has_error(const std::vector<diagnostic>& diagnostics);

// Returns text such as "0-3,8".
std::string cpu_ranges(const std::vector<int>& cpus);

}  // namespace smfit::machine
