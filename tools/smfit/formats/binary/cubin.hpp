// What is inside an unpacked image.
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
  // Whether it defines any kernel, function or variable.
  bool defines_anything = false;
};

struct ptx_header {
  util::version isa;
  architecture target;
};

// There is no header unless the text starts with .version and .target, after any comments.
std::optional<ptx_header> header_of_ptx(std::string_view text);

// These throw `unreadable`.
architecture cubin_architecture(const elf_file& cubin);
// Gives the release that compiled the cubin, if it says.
std::optional<util::version> cubin_toolkit(const elf_file& cubin);
image_symbols cubin_symbols(const elf_file& cubin);
image_symbols ptx_symbols(std::string_view text);
// Its kernels are not named.
image_symbols tile_ir_symbols(std::string_view bytes);

}  // namespace smfit::binary
