// Twins are cubins for different GPUs that have the same machine code.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "formats/binary/elf.hpp"

namespace smfit::binary {

// These digests cover what a GPU loads of a cubin. The notes and attributes that name the
// architecture or its workarounds are left out.
struct machine_code {
  // A function's digest covers its instructions, constant banks and shared memory, their
  // relocations, and its launch bounds. The key is its symbol.
  std::map<std::string, std::uint64_t> functions;
  // This covers the module's variables and constant banks, and each function's registers and stack.
  std::uint64_t data = 0;
};

// Throws unreadable.
machine_code machine_code_of(const elf_file& cubin);

inline bool are_twins(const machine_code& first, const machine_code& second) {
  return first.data == second.data && first.functions == second.functions;
}

}  // namespace smfit::binary
