// Measures one source, in all its configurations.
#pragma once

#include <string>
#include <vector>

#include "compile/findings.hpp"
#include "measure/trial.hpp"

namespace smfit::measure {

// Mean CPU seconds, of which only the ratios have a meaning.
struct step_costs {
  // This one is for the whole source, and each of the others for one pass or one cubin.
  double host = 0;
  double front_end = 0;
  double optimizer = 0;
  double assembler = 0;
};

struct survey {
  // These findings hold in all configurations.
  compile::findings found;
  // Each configuration's findings, with their proof.
  std::vector<std::pair<compile::findings, std::string>> proved;
  // Each of the source's images has the one that takes its place.
  std::vector<image> stand_ins;
  // The passes in which every kernel is empty or only traps.
  std::vector<architecture> idle;
  // Why it keeps all its images, whatever the programs. Else empty.
  std::string kept_because;
  // nvcc's message if the source does not compile.
  std::string failure;
  step_costs costs;

  // Returns the source's passes that MEASURED optimizes.
  std::vector<architecture> leading_passes(const source& file) const;
  // Returns the entries of ARCHS that give each GPU the program that it has now, less the idle
  // ones.
  std::vector<std::string> archs(const source& file) const;
};

// Counts the cubins, each once.
std::size_t cubins_in(const std::vector<image>& images);

survey survey_of(const source& file, workshop& shop);

}  // namespace smfit::measure
