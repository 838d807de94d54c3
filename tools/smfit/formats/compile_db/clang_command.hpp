// A command line in which clang compiles CUDA.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/compile_db/database.hpp"

namespace smfit::compile_db {

// Completes the entry. Nothing if the command names no NVIDIA GPU as clang does. Throws
// util::error.
std::optional<compile> read_clang_command(compile entry, const std::vector<std::string>& command,
                                          const surroundings& outside);

}  // namespace smfit::compile_db
