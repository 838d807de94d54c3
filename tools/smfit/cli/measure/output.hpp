// A measurement or a check, in words, Markdown or JSON. See docs/measure.md.
#pragma once

#include <string>
#include <vector>

#include "cli/measure/declarations.hpp"
#include "measure/problems.hpp"
#include "measure/sources.hpp"
#include "measure/survey.hpp"

namespace smfit::cli {

enum class format : unsigned char { text, markdown, json };

std::string measurement_as(format form, const std::vector<measure::source>& sources,
                           const std::vector<measure::survey>& surveys,
                           const declaration_style& style);

std::string check_as(format form, const std::vector<measure::source>& sources,
                     const std::vector<measure::source_check>& checks,
                     const std::string& conclusion);

}  // namespace smfit::cli
