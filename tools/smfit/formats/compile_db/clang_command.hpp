// Reads a command line in which clang compiles CUDA.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/compile_db/database.hpp"

namespace smfit::compile_db {

// Completes the entry. Returns nothing if the command names no NVIDIA GPU as clang does. Throws
// util::error.
std::optional<compile_entry> read_clang_command(compile_entry entry,
                                                const std::vector<std::string>& command,
                                                const surroundings& outside);

// Returns the dry run that shows what the entry's clang makes for one architecture, such as sm_80.
os::process clang_dry_run_for(const compile_entry& entry, const std::string& arch);

}  // namespace smfit::compile_db
