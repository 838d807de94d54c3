// Writes pieces of Markdown.
#pragma once

#include <string>
#include <string_view>

#include "util/text.hpp"

namespace smfit::util {

// Returns any text as code, so that none of it is markup.
std::string code_span(std::string_view text);

// The first row is the heading. Cells are not escaped. An 'r' in `alignment` is as in text_table().
std::string markdown_table(const table& rows, std::string_view alignment = "");

}  // namespace smfit::util
