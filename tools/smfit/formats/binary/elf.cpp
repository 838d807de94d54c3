#include "formats/binary/elf.hpp"

#include <cstring>

#include "formats/binary/bytes.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::binary {
namespace {

const char* string_at(std::string_view table, std::size_t offset) {
  return slice(table, offset, 1, "a name").data();
}

}  // namespace

bool elf_section::is_named(const char* text) const { return std::strcmp(name_start, text) == 0; }

bool elf_file::is_other_class(std::string_view bytes) {
  constexpr std::size_t size_of_32_bit_header = 52;
  return bytes.size() >= size_of_32_bit_header && starts_with(bytes, ELFMAG) &&
         (bytes[EI_CLASS] == ELFCLASS32 || bytes[EI_DATA] == ELFDATA2MSB);
}

elf_file::elf_file(std::string_view bytes)
    : bytes_(bytes), header_(load<Elf64_Ehdr>(bytes, 0, "the ELF header")) {
  if (!starts_with(bytes, ELFMAG) || bytes[EI_CLASS] != ELFCLASS64 ||
      bytes[EI_DATA] != ELFDATA2LSB) {
    fail_as_damaged("the header is not that of a 64-bit little-endian ELF file");
  }
  if (header_.e_shoff == 0) {
    return;
  }
  if (header_.e_shentsize != sizeof(Elf64_Shdr)) {
    fail_as_damaged("the ELF header gives a wrong size for section headers");
  }
  // Numbers too large for the ELF header stand in the first section's.
  constexpr const char* what = "the section table";
  const auto first = load<Elf64_Shdr>(bytes, header_.e_shoff, what);
  const std::uint64_t count = header_.e_shnum != 0 ? header_.e_shnum : first.sh_size;
  slice(bytes, header_.e_shoff, count > bytes.size() ? count : count * sizeof first, what);
  sections_.reserve(count);
  for (std::uint64_t index = 0; index < count; ++index) {
    sections_.push_back({load<Elf64_Shdr>(bytes, header_.e_shoff + index * sizeof first, what)});
  }
  const std::string_view names =
      strings(header_.e_shstrndx != SHN_XINDEX ? header_.e_shstrndx : first.sh_link);
  for (elf_section& each : sections_) {
    each.name_start = string_at(names, each.sh_name);
  }
}

const elf_section& elf_file::section(std::size_t index) const {
  if (index >= sections_.size()) {
    fail_as_damaged("it refers to a section that it does not have");
  }
  return sections_[index];
}

const elf_section* elf_file::find(const char* name) const {
  return util::first_where(sections_,
                           [name](const elf_section& section) { return section.is_named(name); });
}

std::string_view elf_file::contents(const elf_section& section) const {
  return section.sh_type == SHT_NOBITS
             ? std::string_view()
             : slice(bytes_, section.sh_offset, section.sh_size, "a section");
}

std::string_view elf_file::strings(std::size_t index) const {
  const std::string_view table = contents(section(index));
  // With the end cut back to a terminator, every name that starts in the table ends in it.
  return table.substr(0, table.rfind('\0') + 1);
}

std::vector<elf_symbol> elf_file::symbols(unsigned table) const {
  const elf_section* symbol_table = nullptr;
  std::string_view large_indexes;
  for (const elf_section& candidate : sections_) {
    if (candidate.sh_type == table) {
      symbol_table = &candidate;
    } else if (candidate.sh_type == SHT_SYMTAB_SHNDX) {
      large_indexes = contents(candidate);
    }
  }
  std::vector<elf_symbol> result;
  if (symbol_table == nullptr) {
    return result;
  }
  const std::string_view entries = contents(*symbol_table);
  const std::string_view names = strings(symbol_table->sh_link);
  result.reserve(entries.size() / sizeof(Elf64_Sym));
  for (std::size_t index = 0; index < entries.size() / sizeof(Elf64_Sym); ++index) {
    elf_symbol symbol{load<Elf64_Sym>(entries, index * sizeof(Elf64_Sym), "a symbol")};
    symbol.name_start = string_at(names, symbol.st_name);
    if (symbol.st_shndx == SHN_XINDEX) {
      symbol.section = load<Elf64_Word>(large_indexes, index * sizeof(Elf64_Word), "a symbol");
    } else if (symbol.st_shndx < SHN_LORESERVE) {
      symbol.section = symbol.st_shndx;
    }
    result.push_back(symbol);
  }
  return result;
}

std::vector<Elf64_Rela> elf_file::relocations(const elf_section& section) const {
  const std::string_view entries = contents(section);
  std::vector<Elf64_Rela> result(entries.size() / sizeof(Elf64_Rela));
  entries.copy(reinterpret_cast<char*>(result.data()), result.size() * sizeof(Elf64_Rela));
  return result;
}

std::vector<std::string_view> elf_file::dynamic_names(Elf64_Sxword tag) const {
  std::vector<std::string_view> names;
  if (const elf_section* table = find(".dynamic")) {
    const std::string_view entries = contents(*table);
    for (std::size_t at = 0; at + sizeof(Elf64_Dyn) <= entries.size(); at += sizeof(Elf64_Dyn)) {
      if (const auto entry = load<Elf64_Dyn>(entries, at, ""); entry.d_tag == tag) {
        names.emplace_back(string_at(strings(table->sh_link), entry.d_val));
      }
    }
  }
  return names;
}

}  // namespace smfit::binary
