// Writes a measurement or a check as text, Markdown or JSON. docs/measure.md describes them.
#pragma once

#include <string>
#include <vector>

#include "cli/measure/declarations.hpp"
#include "measure/problems.hpp"

namespace smfit::cli {

using basis = measure::source_check::basis;

std::string as_text(const std::vector<measure::survey>& surveys, bool is_markdown,
                    const declaration_style& style);
std::string as_json(const std::vector<measure::survey>& surveys);

std::string as_text(const std::vector<measure::source_check>& checks, bool is_markdown,
                    const std::string& conclusion);
std::string as_json(const std::vector<measure::source_check>& checks);

}  // namespace smfit::cli
