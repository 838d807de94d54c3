// What --check finds for one source.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/measure/workshop.hpp"
#include "witness/program.hpp"

namespace smfit::measure {

struct problem {
  // Absent where it concerns the whole source.
  std::optional<capability> gpu;
  // The first kernel, or else variable or function, that differs.
  std::optional<witness::difference> difference;
  // It does not repeat the difference.
  std::string message;
  // What nvcc said, where the source does not compile.
  std::string compiler_output;
};

// `difference` is as trial::difference() gives it.
inline problem problem_of(capability gpu, const util::json& difference, std::string message) {
  const witness::difference first{difference["is_kernel"].boolean(), difference["name"].string()};
  return {gpu, first.name.empty() ? std::nullopt : std::optional(first), std::move(message), ""};
}

inline problem problem_of(const compile_failure& failure) {
  return {{}, {}, "it does not compile, so it cannot be checked", failure.what()};
}

struct verdict {
  enum class basis : unsigned char { compared, unchanged, nothing_to_compare, not_covered };

  basis how = basis::nothing_to_compare;
  std::vector<problem> problems;
};

}  // namespace smfit::measure
