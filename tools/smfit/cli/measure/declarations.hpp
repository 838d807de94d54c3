// Writes a measurement's advice as CMake or Python, for the user to paste.
#pragma once

#include <string>
#include <vector>

#include "measure/sources.hpp"
#include "measure/survey.hpp"

namespace smfit::cli {

struct declaration_style {
  // The declarations are CMake unless the build is that of a setup.py.
  bool is_for_setup_py = false;
  // This is the measured file to name, if any. For CMake, its name is that of source_name().
  std::string measured;
};

declaration_style style_for(const compile_db::database& build,
                            const std::optional<std::string>& measured_file);

std::string measured_declarations(const std::vector<measure::survey>& surveys,
                                  const declaration_style& style);
std::string kernel_declarations(const std::vector<measure::survey>& surveys,
                                const declaration_style& style);

}  // namespace smfit::cli
