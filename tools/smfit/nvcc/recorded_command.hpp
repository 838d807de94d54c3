// Reads a command line that a build has recorded, with any launchers before nvcc and any shell text
// after it. Failures are thrown as util::error.
#pragma once

#include <optional>
#include <string>

#include "nvcc/invocation.hpp"

namespace smfit::nvcc {

// Returns the word after the launchers and the compiler, whichever compiler that is.
word_list::const_iterator first_argument_of(const word_list& command);

// Returns the program that a word names in `directory`. A bare name stays as it is.
std::string program_from(const std::string& directory, const std::string& word);

// Returns nothing unless nvcc compiles `source` as CUDA. The compiler is then a path, or a bare
// name. The arguments have options files and the command's NVCC_APPEND_FLAGS spelled out.
std::optional<invocation> recorded_compile(const word_list& command, const std::string& directory,
                                           const std::string& source, const file_reader& read_file);

}  // namespace smfit::nvcc
