// Runs the toolkit's cuobjdump, which unpacks images where the program lacks zstd or lz4.
#pragma once

#include <string>

#include "formats/binary/fatbin.hpp"

namespace smfit::binary {

// Looks on the PATH, and in the toolkit that CUDA_HOME or CUDA_PATH names. The result is empty if
// there is no cuobjdump.
std::string find_cuobjdump();

// Returns the unpacked cubin or PTX. Throws `unreadable`.
std::string extract_image(const std::string& cuobjdump, const stored_image& stored);

}  // namespace smfit::binary
