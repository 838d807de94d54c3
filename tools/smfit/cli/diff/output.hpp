// `smfit diff` shows a difference in these forms.
#pragma once

#include <string>

#include "diff/binaries.hpp"
#include "diff/builds.hpp"

namespace smfit::cli {

std::string as_text(const diff::build_difference& difference, bool is_markdown);
std::string as_json(const diff::build_difference& difference);

std::string as_text(const diff::binary_difference& difference, bool is_markdown);
std::string as_json(const diff::binary_difference& difference);

}  // namespace smfit::cli
