// Finds code for the driver API, which no host code registers. It is fatbins, cubins and PTX among
// other bytes.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formats/binary/elf.hpp"
#include "formats/binary/modules.hpp"
#include "formats/binary/unpacker.hpp"

namespace smfit::binary {

// These throw `unreadable`.
cuda_module module_of_cubin(const elf_file& cubin);
// There is no module unless the text starts as PTX does.
std::optional<cuda_module> module_of_ptx(std::string_view text);

// In a file that is no binary, PTX may as well be an example in a document.
enum class ptx_strings : unsigned char { count, are_text };

// Adds what lies in the bytes outside the modules that are there already. Throws `unchecked` at
// something that starts as GPU code and cannot be read.
void add_embedded(std::vector<cuda_module>& modules, std::string_view bytes, ptx_strings strings);

// Embedded modules with the same kernels become one, since the host code chooses among them as the
// driver does among a module's images. Two with the same images stay apart, as they are two
// specializations that each need code for every GPU.
void join_variants(built_file& file, const unpacker& images);

}  // namespace smfit::binary
