// Measures one source.
#pragma once

#include <string>
#include <vector>

#include "commands/measure/measured_file.hpp"
#include "commands/measure/probe.hpp"

namespace smfit::measure {

struct survey {
  // All but its `source`, which depends on where the file is.
  record outcome;
  // The build's passes, in groups that give one program.
  std::vector<std::vector<architecture>> programs;
  // The passes in which every kernel is empty or only traps.
  std::vector<architecture> idle;
  // Why nothing may be merged, whatever the programs. Else empty.
  std::string kept_because;
  // nvcc's message if the source does not compile.
  std::string failure;
  // Of one unoptimized pass.
  double cpu_seconds = 0;
};

survey survey_of(const source& file, probe& asked);

// How a source holds CUB, whose host code picks its tuning by asking a kernel for its pass.
enum class cub_use : unsigned char { none, usual_namespace, own_namespace };
cub_use cub_use_in(const ptx::program& code);

}  // namespace smfit::measure
