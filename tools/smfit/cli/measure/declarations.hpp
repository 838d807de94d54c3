// What a measurement comes to as CMake, for the user to paste.
#pragma once

#include <string>
#include <vector>

#include "cli/measure/sources.hpp"
#include "cli/measure/survey.hpp"

namespace smfit::measure {

// The entries of ARCHS that give each GPU the program that it has now, less the idle ones.
std::vector<std::string> archs_for(const source& file, const survey& found);

// Lines of CMake. `measured` is the path of the file, as source_name() gives it, or empty.
std::string measured_declarations(const std::vector<source>& sources, const std::string& measured);
std::string kernel_declarations(const std::vector<source>& sources,
                                const std::vector<survey>& surveys);

}  // namespace smfit::measure
