// Writes and reads the log of `smfit compile`, which has a line of JSON for each compile.
// docs/compile.md has the fields. Failures are thrown as util::error.
#pragma once

#include <string>
#include <vector>

#include "compile/outcome.hpp"
#include "util/json.hpp"

namespace smfit::compile {

// Several programs may append at once.
void append_to_log(const std::string& path, const compile_outcome& outcome);

// Returns the last line for each object. A line without the lists `steps` and `lookups` gets empty
// ones.
std::vector<util::json> latest_lines_of(const std::string& log_text);

}  // namespace smfit::compile
