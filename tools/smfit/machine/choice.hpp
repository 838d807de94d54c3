// Chooses the GPU that a command runs on.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "smfit/image.hpp"
#include "smfit/machine.hpp"

namespace smfit::machine {

struct needs {
  std::vector<image> images;
  bool decompression = false;
  bool try_not_guaranteed = false;
};

struct candidates {
  std::vector<gpu> visible;
  std::vector<gpu> fitting;
  // The reason says why no GPU fits.
  std::string reason;
  std::vector<diagnostic> diagnostics;
};

candidates find_candidates(const needs& required);

// Gives the GPU that CTest has allocated, unless it leaves the choice open or that GPU does not
// fit. Throws util::error.
std::optional<gpu> allocated_gpu(const candidates& gpus, std::vector<diagnostic>& diagnostics);

// Binds this process to the GPU's CPUs, or warns that it cannot.
void bind_to(const gpu& device, std::vector<diagnostic>& diagnostics);

}  // namespace smfit::machine
