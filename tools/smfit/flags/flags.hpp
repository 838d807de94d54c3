// Runs the CMake code for one kernel. All rules are there, and none is here.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace smfit::flags {

struct answer {
  // These are the notes and errors of the CMake code.
  std::string messages;
  bool succeeded = false;
  // The flags are empty if the kernel has no image.
  std::string flags = {};
  std::string json = {};
};

// Each setting is a name and a value, which the script reads as option_<name>. Throws util::error
// where the script cannot run.
answer flags_for(const std::vector<std::pair<std::string, std::string>>& settings);

}  // namespace smfit::flags
