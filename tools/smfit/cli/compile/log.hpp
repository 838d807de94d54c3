// What each compile came to, as a line of JSON, and the sum of such lines.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "smfit/arch.hpp"

namespace smfit::compile {

struct outcome {
  std::string object;
  // Why plain nvcc compiles it, as a clause. Then nothing below is set.
  std::string plain_because;
  std::size_t passes = 0;
  // Each pass that has another's PTX, with that one.
  std::vector<std::pair<architecture, architecture>> shared;
  std::vector<image> asked_for;
  std::vector<image> built;
  std::string kept_because;
  // What has kept a pass from being compared.
  std::string doubt;
  // Whether the measured file has spared the comparing, if one is named.
  std::optional<bool> is_from_file;
  double seconds = 0;
  double seconds_saved = 0;
};

// One line, for --verbose.
std::string describe(const outcome& done);

// Several programs may do so at once. These throw util::error.
void append_to_log(const std::string& path, const outcome& done);
std::string summary_of_log(const std::string& path);

}  // namespace smfit::compile
