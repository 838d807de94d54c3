// Finds the functions of a host object that lead to its kernels, and that the linker may replace.
#pragma once

#include <map>
#include <string_view>

#include "formats/binary/elf.hpp"

namespace smfit::binary {

struct weak_symbol {
  // Whether it is itself the host side of a kernel.
  bool is_kernel = false;
  // Whether it leads to a kernel that is local to the object, or to a weak one.
  bool reaches_local_kernel = false;
  bool reaches_weak_kernel = false;
};

// Returns the inline and template functions that an object defines, and their static data, by
// mangled name. Throws `unreadable`.
std::map<std::string_view, weak_symbol> weak_symbols(const elf_file& object);

}  // namespace smfit::binary
