// The toolkit's cuobjdump, which unpacks images where the program lacks zstd or lz4.
#pragma once

#include <string>

#include "formats/binary/fatbin.hpp"

namespace smfit::binary {

// Looks on the PATH, and in the toolkit that CUDA_HOME or CUDA_PATH names. Empty if there is none.
std::string find_cuobjdump();

// The unpacked cubin or PTX. Throws `unreadable`.
std::string extract_image(const std::string& cuobjdump, const stored_image& stored);

}  // namespace smfit::binary
