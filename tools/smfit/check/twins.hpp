// Twins are cubins for different GPUs that have the same machine code.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "formats/binary/elf.hpp"

namespace smfit::check {

// What a GPU loads of a cubin, as digests. The notes and attributes that name the architecture or
// its workarounds are left out.
struct machine_code {
  // By mangled name: the instructions, constant banks and shared memory, their relocations, and
  // the launch bounds.
  std::map<std::string, std::uint64_t> functions;
  // The variables and constant banks of the whole module, and each function's registers and stack.
  std::uint64_t data = 0;
};

// Throws binary::unreadable.
machine_code machine_code_of(const binary::elf_file& cubin);

inline bool are_twins(const machine_code& one, const machine_code& other) {
  return one.data == other.data && one.functions == other.functions;
}

}  // namespace smfit::check
