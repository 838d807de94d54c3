// Words what `smfit compile` says of one compile, and of a log.
#pragma once

#include <string>

#include "compile/outcome.hpp"

namespace smfit::cli {

// Returns the line for --verbose.
std::string description_of(const compile::compile_outcome& outcome);

// Throws util::error for a file that is no log.
std::string summary_of_log(const std::string& path);

}  // namespace smfit::cli
