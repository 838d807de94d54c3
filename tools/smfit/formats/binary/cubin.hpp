// Reads what is inside an unpacked image.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/binary/elf.hpp"
#include "smfit/arch.hpp"
#include "util/version.hpp"

namespace smfit::binary {

struct image_symbols {
  // The symbols are sorted, and have no repeats.
  std::vector<std::string> kernels;
  // Whether the image defines any kernel, function or variable.
  bool defines_anything = false;
};

// These throw `unreadable`.
architecture cubin_architecture(const elf_file& cubin);
// Returns the release that compiled the cubin, if it says.
std::optional<util::version> cubin_toolkit(const elf_file& cubin);
// Returns the virtual architecture that a kernel reports as its ptxVersion, if the cubin says.
std::optional<capability> cubin_source(const elf_file& cubin);
image_symbols cubin_symbols(const elf_file& cubin);
image_symbols ptx_symbols(std::string_view text);
// Tile IR does not name its kernels.
image_symbols tile_ir_symbols(std::string_view bytes);

}  // namespace smfit::binary
