// Measures one source, in all its configurations.
#pragma once

#include <string>
#include <vector>

#include "compile/choices.hpp"
#include "measure/trial.hpp"

namespace smfit::measure {

// These are mean CPU seconds, of which only the ratios have a meaning.
struct step_costs {
  // This one is for the whole source, and each of the others for one pass or one cubin.
  double host = 0;
  double front_end = 0;
  double optimizer = 0;
  double assembler = 0;
};

struct survey {
  const source* file = nullptr;
  // These repeats hold in all configurations.
  compile::known_repeats repeats;
  // Each configuration has its own repeats, with their proof.
  std::vector<std::pair<compile::known_repeats, std::string>> proved;
  // Each of the source's images has the one that takes its place.
  std::vector<image> stand_ins;
  // In these passes every kernel is empty or only traps.
  std::vector<architecture> idle;
  // This clause says why the source keeps all its images, whatever the programs.
  std::string kept_because;
  // The failure is nvcc's message, if the source does not compile.
  std::string failure;
  step_costs costs;

  // Returns the source's passes that MEASURED optimizes.
  std::vector<architecture> leading_passes() const;
  // Returns the entries of ARCHS that give each GPU the program that it has now, less the idle
  // ones.
  std::vector<std::string> archs() const;
};

// Counts the cubins, each once.
std::size_t cubins_in(const std::vector<image>& images);

survey survey_of(const source& file, trial_runner& trials);

}  // namespace smfit::measure
