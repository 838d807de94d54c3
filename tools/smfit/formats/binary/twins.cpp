#include "formats/binary/twins.hpp"

#include <string_view>
#include <vector>

#include "formats/binary/bytes.hpp"
#include "util/text.hpp"

namespace smfit::binary {
namespace {

std::uint64_t hash_after(std::uint64_t before, std::uint64_t value) {
  const std::uint64_t mixed = (before ^ value) * 0x9E3779B97F4A7C15U;
  return mixed ^ (mixed >> 29);
}

std::uint64_t hash_after(std::uint64_t before, std::string_view bytes) {
  return hash_after(before, std::hash<std::string_view>()(bytes));
}

// .nv.merc.* repeats the program in a form from which the driver can make other machine code.
bool is_loaded_section(const elf_section& section) {
  return (section.sh_flags & SHF_ALLOC) != 0 && !starts_with(section.name(), ".nv.merc.");
}

// A relocatable cubin gives these a type of its own, though they take no room in the file.
bool has_only_a_size(const elf_section& section) {
  return starts_with(section.name(), ".nv.shared") || starts_with(section.name(), ".nv.local") ||
         section.is_named(".nv.global");
}

// Returns the function of .text.<name> and the like. A section of the whole module has none.
std::string_view function_of_section(std::string_view name) {
  for (const std::string_view kind : {".text", ".nv.constant", ".nv.shared", ".nv.local"}) {
    if (starts_with(name, kind) && !starts_with(name, ".nv.shared.reserved.")) {
      const std::size_t dot = name.find('.', kind.size());
      return dot == std::string_view::npos ? "" : name.substr(dot + 1);
    }
  }
  return "";
}

// Symbols go by their names, since their order means nothing.
std::uint64_t hash_of_relocations(const elf_file& cubin, const elf_section& section,
                                  const std::vector<elf_symbol>& symbols) {
  const std::string_view bytes = cubin.contents(section);
  const bool has_addend = section.sh_type == SHT_RELA;
  const std::size_t step = has_addend ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
  std::uint64_t sum = 0;
  for (std::size_t at = 0; at + step <= bytes.size(); at += step) {
    const auto entry = load<Elf64_Rel>(bytes, at, "a relocation");
    if (ELF64_R_SYM(entry.r_info) >= symbols.size()) {
      fail_as_damaged("a relocation of a cubin has no symbol");
    }
    std::uint64_t hash = hash_after(entry.r_offset, symbols[ELF64_R_SYM(entry.r_info)].name());
    hash = hash_after(hash, ELF64_R_TYPE(entry.r_info));
    sum += hash_after(hash, bytes.substr(at + sizeof entry, step - sizeof entry));
  }
  return sum;
}

// Adds the attributes in .nv.info that say what a launch takes or allows.
void add_resources(machine_code& code, const elf_file& cubin, const elf_section& section,
                   const std::vector<elf_symbol>& symbols) {
  constexpr char format_sized = 4;
  // These give the frame, stack and registers, each after the index of a function's symbol.
  constexpr std::string_view of_symbol = "\x11\x12\x2F";
  // These give the most threads, the required threads, and the shape of a cluster.
  constexpr std::string_view of_section = "\x05\x10\x3D";
  constexpr std::string_view prefix = ".nv.info.";
  const std::string_view list = cubin.contents(section);
  for (std::size_t at = 0; at + 4 <= list.size(); at += 4) {
    if (list[at] != format_sized) {
      continue;
    }
    const char kind = list[at + 1];
    const std::string_view value =
        slice(list, at + 4, load<std::uint16_t>(list, at + 2, "an attribute"), "an attribute");
    at += value.size();
    const auto seed = static_cast<std::uint64_t>(static_cast<unsigned char>(kind));
    if (detail::is_one_of(kind, of_symbol)) {
      const auto index = load<std::uint32_t>(value, 0, "an attribute");
      if (index < symbols.size()) {
        code.data += hash_after(hash_after(seed, symbols[index].name()), value.substr(4));
      }
    } else if (detail::is_one_of(kind, of_section) && starts_with(section.name(), prefix)) {
      code.functions[std::string(section.name().substr(prefix.size()))] += hash_after(seed, value);
    }
  }
}

}  // namespace

machine_code machine_code_of(const elf_file& cubin) {
  const std::vector<elf_symbol> symbols = cubin.symbols();
  machine_code code;
  // The digests are sums, so that the order of the sections does not count.
  const auto add = [&code](const elf_section& section, std::uint64_t hash) {
    const std::string_view function = function_of_section(section.name());
    (function.empty() ? code.data : code.functions[std::string(function)]) +=
        hash_after(hash, section.name());
  };
  for (const elf_section& section : cubin.sections()) {
    if (section.sh_type == SHT_REL || section.sh_type == SHT_RELA) {
      const elf_section& patched = cubin.section(section.sh_info);
      if (is_loaded_section(patched) && section.sh_size > 0) {
        add(patched, hash_of_relocations(cubin, section, symbols));
      }
    } else if (starts_with(section.name(), ".nv.info")) {
      add_resources(code, cubin, section, symbols);
    } else if (is_loaded_section(section)) {
      const std::string_view bytes = has_only_a_size(section) ? "" : cubin.contents(section);
      add(section, hash_after(section.sh_size, bytes));
    }
  }
  return code;
}

}  // namespace smfit::binary
