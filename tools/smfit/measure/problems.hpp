// These records hold what --check finds for one source.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "measure/sources.hpp"
#include "measure/trial.hpp"
#include "program/program.hpp"

namespace smfit::measure {

struct problem {
  // The GPU is absent where the problem concerns the whole source.
  std::optional<capability> gpu;
  // The difference is the first kernel, or else variable or function, that differs.
  std::optional<program::difference> difference;
  // The message does not repeat the difference.
  std::string message;
  // This is what nvcc said, where the source does not compile.
  std::string compiler_output;
};

inline problem problem_of(const compile_failure& failure) {
  return {{}, {}, "it does not compile, so it cannot be checked", failure.what()};
}

struct source_check {
  enum class basis : unsigned char { compared, unchanged, nothing_to_compare, not_covered };

  const source* file = nullptr;
  basis how = basis::nothing_to_compare;
  std::vector<problem> problems = {};
};

}  // namespace smfit::measure
