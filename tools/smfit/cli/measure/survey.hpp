// Measures one source, in all its configurations.
#pragma once

#include <string>
#include <vector>

#include "cli/measure/workshop.hpp"
#include "sharing/findings.hpp"

namespace smfit::measure {

// `smfit measure` shows what MEASURED does.
inline constexpr sharing::choices as_measured{true, false};

struct survey {
  // Of all configurations together.
  sharing::findings found;
  // Each configuration's findings, with their proof.
  std::vector<std::pair<sharing::findings, std::string>> proved;
  // For each of the source's images.
  std::vector<image> stand_ins;
  // The passes in which every kernel is empty or only traps.
  std::vector<architecture> idle;
  // Why it keeps all its images, whatever the programs. Else empty.
  std::string kept_because;
  // nvcc's message if the source does not compile.
  std::string failure;
  // Of one pass.
  double cpu_seconds = 0;

  // Those that are optimized, of the source's own.
  std::vector<architecture> leading_passes(const source& file) const;
};

survey survey_of(const source& file, workshop& shop);

}  // namespace smfit::measure
