// `smfit size` shows its results in these forms.
#pragma once

#include <string>

#include "size/weigh.hpp"

namespace smfit::cli {

std::string as_text(const size::weights& weighed, bool is_markdown);
std::string as_json(const size::weights& weighed);

}  // namespace smfit::cli
