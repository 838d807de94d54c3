// Reads a 64-bit little-endian ELF file in place, be it host code or a cubin. Whatever is out of
// bounds is thrown as `unreadable`.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "formats/binary/elf_format.hpp"

namespace smfit::binary {

// Names are measured only on request, since any number of them can share one long string.
struct elf_section : Elf64_Shdr {
  const char* name_start = "";

  std::string_view name() const { return name_start; }
  bool is_named(const char* text) const;
};

struct elf_symbol : Elf64_Sym {
  const char* name_start = "";
  // This is the index of its section, also past 65,279. It is 0 for a symbol that is undefined,
  // absolute or common.
  std::size_t section = 0;

  std::string_view name() const { return name_start; }
  unsigned type() const { return st_info & 0xFU; }
  unsigned binding() const { return st_info >> 4U; }
};

class elf_file {
 public:
  explicit elf_file(std::string_view bytes);

  // Whether the bytes start as an ELF file that says it is 32-bit or big-endian.
  static bool is_other_class(std::string_view bytes);

  std::string_view bytes() const { return bytes_; }
  const Elf64_Ehdr& header() const { return header_; }
  const std::vector<elf_section>& sections() const { return sections_; }
  const elf_section& section(std::size_t index) const;
  // Returns the first section of that name, or else null.
  const elf_section* find(const char* name) const;
  // The contents are empty for a section that takes no room in the file.
  std::string_view contents(const elf_section& section) const;

  // Returns the symbols by their index, as relocations give it. `table` is SHT_SYMTAB or
  // SHT_DYNSYM.
  std::vector<elf_symbol> symbols(unsigned table = SHT_SYMTAB) const;
  // Returns the entries of a section of type SHT_RELA.
  std::vector<Elf64_Rela> relocations(const elf_section& section) const;
  // Returns the names in the dynamic section that have this tag, such as DT_NEEDED.
  std::vector<std::string_view> dynamic_names(Elf64_Sxword tag) const;

 private:
  std::string_view strings(std::size_t index) const;

  std::string_view bytes_;
  Elf64_Ehdr header_;
  std::vector<elf_section> sections_;
};

}  // namespace smfit::binary
