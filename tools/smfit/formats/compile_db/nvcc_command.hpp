// Takes one command of a database apart. Failures are thrown as util::error.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/compile_db/database.hpp"

namespace smfit::compile_db {

// Fills in a compile that has its directory and source. Gives nothing unless nvcc compiles that
// source as CUDA.
std::optional<compile> read_nvcc_command(compile entry, const std::vector<std::string>& command,
                                         const surroundings& outside);

bool has_cuda_extension(const std::string& source);

}  // namespace smfit::compile_db
