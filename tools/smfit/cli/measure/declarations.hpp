// What a measurement comes to as CMake, for the user to paste.
#pragma once

#include <string>
#include <vector>

#include "measure/sources.hpp"
#include "measure/survey.hpp"

namespace smfit::cli {

// These return lines of CMake. `measured` is the path of the file, as source_name() gives it, or
// empty.
std::string measured_declarations(const std::vector<measure::source>& sources,
                                  const std::string& measured);
std::string kernel_declarations(const std::vector<measure::source>& sources,
                                const std::vector<measure::survey>& surveys);

}  // namespace smfit::cli
