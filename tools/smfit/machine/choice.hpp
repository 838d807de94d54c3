// Chooses the GPU that a command runs on, and binds this process to its CPUs.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "machine/gpus.hpp"
#include "smfit/placement.hpp"

namespace smfit::machine {

struct needs {
  std::vector<image> images;
  bool decompression = false;
  bool try_not_guaranteed = false;
  // The grid has its rows and its columns. Without one, the ranks stand in one column.
  std::optional<std::pair<int, int>> grid;
  rank_order order = rank_order::row_major;
  // No GPU is taken. It is only checked that one fits.
  bool only_checks = false;
  // The GPU is the one that CTest has allocated, and a launcher's variables do not count.
  bool is_under_ctest = false;
};

struct choice {
  // Each variable is NAME=value, for the command. They are absent if no GPU fits, or after an
  // error.
  std::optional<std::vector<std::string>> variables;
  // The reason says why no GPU fits.
  std::string reason;
  std::vector<diagnostic> diagnostics;
};

// Throws util::error.
choice choose_gpu(const needs& required);

}  // namespace smfit::machine
