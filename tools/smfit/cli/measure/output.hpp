// A measurement or a check, in words, Markdown or JSON. See docs/measure.md.
#pragma once

#include <string>
#include <vector>

#include "cli/measure/sources.hpp"
#include "cli/measure/survey.hpp"
#include "cli/measure/verdict.hpp"

namespace smfit::measure {

enum class format : unsigned char { text, markdown, json };

// `measured` is the file for the declarations to name, as source_name() gives it, or empty.
std::string measurement_as(format form, const std::vector<source>& sources,
                           const std::vector<survey>& surveys, const std::string& measured);

std::string check_as(format form, const std::vector<source>& sources,
                     const std::vector<verdict>& verdicts, const std::string& conclusion);

}  // namespace smfit::measure
