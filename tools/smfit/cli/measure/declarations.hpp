// What a measurement comes to as CMake or Python, for the user to paste.
#pragma once

#include <string>
#include <vector>

#include "measure/sources.hpp"
#include "measure/survey.hpp"

namespace smfit::cli {

struct declaration_style {
  // The declarations are CMake unless the build is that of a setup.py.
  bool is_for_setup_py = false;
  // The measured file to name, if any. CMake's name is as source_name() gives it.
  std::string measured;
};

std::string measured_declarations(const std::vector<measure::source>& sources,
                                  const declaration_style& style);
std::string kernel_declarations(const std::vector<measure::source>& sources,
                                const std::vector<measure::survey>& surveys,
                                const declaration_style& style);

}  // namespace smfit::cli
