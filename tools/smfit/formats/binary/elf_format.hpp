// Declares the parts of the ELF format that smfit reads, under the names of its specification. Not
// every system has <elf.h>.
#pragma once

#include <cstdint>
#include <string_view>

namespace smfit {

using Elf64_Word = std::uint32_t;
using Elf64_Sxword = std::int64_t;

struct Elf64_Ehdr {
  unsigned char e_ident[16];
  std::uint16_t e_type, e_machine;
  std::uint32_t e_version;
  std::uint64_t e_entry, e_phoff, e_shoff;
  std::uint32_t e_flags;
  std::uint16_t e_ehsize, e_phentsize, e_phnum, e_shentsize, e_shnum, e_shstrndx;
};

struct Elf64_Shdr {
  std::uint32_t sh_name, sh_type;
  std::uint64_t sh_flags, sh_addr, sh_offset, sh_size;
  std::uint32_t sh_link, sh_info;
  std::uint64_t sh_addralign, sh_entsize;
};

struct Elf64_Sym {
  std::uint32_t st_name;
  unsigned char st_info, st_other;
  std::uint16_t st_shndx;
  std::uint64_t st_value, st_size;
};

struct Elf64_Rel {
  std::uint64_t r_offset, r_info;
};

struct Elf64_Rela {
  std::uint64_t r_offset, r_info;
  std::int64_t r_addend;
};

struct Elf64_Dyn {
  std::int64_t d_tag;
  std::uint64_t d_val;
};

struct Elf64_Nhdr {
  std::uint32_t n_namesz, n_descsz, n_type;
};

inline constexpr std::string_view ELFMAG = "\177ELF";
inline constexpr unsigned EI_CLASS = 4, EI_DATA = 5, EI_ABIVERSION = 8;
inline constexpr char ELFCLASS32 = 1, ELFCLASS64 = 2, ELFDATA2LSB = 1, ELFDATA2MSB = 2;
inline constexpr unsigned ET_REL = 1, ET_DYN = 3, ET_CORE = 4, EM_X86_64 = 62, EM_CUDA = 190;
inline constexpr unsigned SHT_PROGBITS = 1, SHT_SYMTAB = 2, SHT_STRTAB = 3, SHT_RELA = 4,
                          SHT_NOBITS = 8, SHT_REL = 9, SHT_DYNSYM = 11, SHT_SYMTAB_SHNDX = 18;
inline constexpr unsigned SHF_ALLOC = 2, SHN_UNDEF = 0, SHN_LORESERVE = 0xFF00, SHN_XINDEX = 0xFFFF;
inline constexpr unsigned STB_GLOBAL = 1, STB_WEAK = 2, STB_GNU_UNIQUE = 10;
inline constexpr unsigned STT_OBJECT = 1, STT_FUNC = 2, STT_SECTION = 3;
inline constexpr unsigned R_X86_64_PC32 = 2, R_X86_64_PLT32 = 4;
inline constexpr Elf64_Sxword DT_NEEDED = 1, DT_SONAME = 14;

constexpr std::uint64_t ELF64_R_SYM(std::uint64_t info) { return info >> 32; }
constexpr std::uint64_t ELF64_R_TYPE(std::uint64_t info) { return info & 0xFFFFFFFF; }

}  // namespace smfit
