// What --check finds for one source.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ptx/program.hpp"
#include "smfit/arch.hpp"

namespace smfit::measure {

struct problem {
  // Absent where it concerns the whole source.
  std::optional<capability> gpu;
  // The first kernel, or else variable or function, that differs.
  std::optional<ptx::difference> difference;
  // It does not repeat the difference.
  std::string message;
  // What nvcc said, where the source does not compile.
  std::string compiler_output;
};

struct verdict {
  enum class basis : unsigned char { compared, unchanged, nothing_to_compare, not_covered };

  basis how = basis::nothing_to_compare;
  std::vector<problem> problems;
};

}  // namespace smfit::measure
