#include <algorithm>
#include <map>

#include "formats/binary/bytes.hpp"
#include "formats/binary/fatbin.hpp"
#include "formats/binary/host_file.hpp"

namespace smfit::binary {
namespace {

struct elf_pointer {
  wrapper_kind kind;
  std::uint64_t address;
  // In an object, the address counts from this section's start.
  std::size_t section = 0;
};

// Each pointer is kept by its place, as relocations give that.
using elf_pointers = std::map<std::uint64_t, elf_pointer>;

void relocate(elf_pointers& pointers, const elf_file& elf, const elf_section& wrappers) {
  const bool is_object = elf.header().e_type == ET_REL;
  const std::string name = is_object ? ".rela" + std::string(wrappers.name()) : ".rela.dyn";
  const elf_section* table = elf.find(name.c_str());
  if (table == nullptr) {
    return;
  }
  const std::vector<elf_symbol> symbols = elf.symbols(is_object ? SHT_SYMTAB : SHT_DYNSYM);
  for (const Elf64_Rela& relocation : elf.relocations(*table)) {
    const auto pointer = pointers.find(relocation.r_offset);
    const std::size_t index = ELF64_R_SYM(relocation.r_info);
    if (pointer != pointers.end()) {
      const elf_symbol symbol = index < symbols.size() ? symbols[index] : elf_symbol{};
      pointer->second.address = static_cast<std::uint64_t>(relocation.r_addend) + symbol.st_value;
      pointer->second.section = symbol.section;
    }
  }
}

class elf_addresses {
 public:
  explicit elf_addresses(const elf_file& elf) : elf_(elf) {
    for (const elf_section& section : elf.sections()) {
      if (section.sh_addr != 0 && section.sh_size != 0 && section.sh_type == SHT_PROGBITS) {
        by_address_[section.sh_addr] = &section;
      }
    }
  }

  std::string_view at(const elf_pointer& pointer) const {
    const elf_section* section = nullptr;
    if (elf_.header().e_type == ET_REL) {
      section = &elf_.section(pointer.section);
    } else if (auto after = by_address_.upper_bound(pointer.address);
               after != by_address_.begin()) {
      section = (--after)->second;
    } else {
      return {};
    }
    const std::string_view bytes = elf_.contents(*section);
    return bytes.substr(std::min<std::uint64_t>(pointer.address - section->sh_addr, bytes.size()));
  }

 private:
  const elf_file& elf_;
  std::map<std::uint64_t, const elf_section*> by_address_;
};

void add_wrappers(host_file& host, const elf_file& elf, const char* name, bool for_tiles) {
  const elf_section* section = elf.find(name);
  if (section == nullptr) {
    return;
  }
  elf_pointers pointers;
  bool awaits_relocation = host.is_object;
  for_each_wrapper(elf.contents(*section), [&](std::size_t at, const wrapper_record& record) {
    pointers[section->sh_addr + at] = {kind_of(record, for_tiles), record.data};
    // GNU ld also writes a relocated pointer in place. lld leaves it to the relocation.
    awaits_relocation = awaits_relocation || record.data == 0;
  });
  if (awaits_relocation) {
    relocate(pointers, elf, *section);
  }
  const elf_addresses addresses(elf);
  for (const auto& [place, pointer] : pointers) {
    host.wrappers.push_back({pointer.kind, addresses.at(pointer)});
  }
}

void add_plans(host_file& host, std::string_view notes) {
  const auto padded = [](std::uint64_t size) { return (size + 3) / 4 * 4; };
  for (std::uint64_t at = 0; at < notes.size();) {
    const auto note = load<Elf64_Nhdr>(notes, at, "the carried plan");
    at += sizeof note + padded(note.n_namesz);
    if (note.n_type == 1) {
      host.plans.push_back(slice(notes, at, note.n_descsz, "the carried plan"));
    }
    at += padded(note.n_descsz);
  }
}

}  // namespace

host_file read_elf_host(const elf_file& elf) {
  if (elf.sections().empty() && elf.header().e_type != ET_CORE &&
      elf.bytes().find(fatbin_magic) != std::string_view::npos) {
    throw unreadable("it has no section table, which is needed to find its CUDA code");
  }
  host_file host;
  host.is_object = elf.header().e_type == ET_REL;
  for (const elf_section& section : elf.sections()) {
    const bool relocatable = section.is_named("__nv_relfatbin");
    if (relocatable || section.is_named(".nv_fatbin")) {
      host.sections.push_back({elf.contents(section), relocatable});
    }
  }
  host.has_amd_code = elf.find(".hip_fatbin") != nullptr;
  if (const elf_section* ids = elf.find("__nv_module_id")) {
    host.module_ids = elf.contents(*ids);
  }
  if (const elf_section* notes = elf.find(".note.smfit")) {
    add_plans(host, elf.contents(*notes));
  }
  add_wrappers(host, elf, ".nvFatBinSegment", false);
  add_wrappers(host, elf, ".nvFatBinSegmentAlt", true);
  return host;
}

}  // namespace smfit::binary
