// Adds up the machine code of a file's functions over its cubins.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "formats/binary/elf.hpp"
#include "smfit/arch.hpp"

namespace smfit::binary {

struct kernel_size {
  // These are its unpacked bytes in all cubins together, and in the one where it is largest.
  std::uint64_t bytes = 0;
  std::uint64_t largest = 0;
  // An earlier module has this many of its bytes too.
  std::uint64_t repeated = 0;
  std::size_t copies = 0;
};

class kernel_sizes {
 public:
  // Throws binary::unreadable.
  void add(const elf_file& cubin, architecture arch);

  // The key is the symbol, without the id of the module.
  const std::unordered_map<std::string, kernel_size>& by_name() const { return by_name_; }

 private:
  std::unordered_map<std::string, kernel_size> by_name_;
  std::unordered_set<std::size_t> seen_;
};

}  // namespace smfit::binary
