#include "formats/binary/kernel_sizes.hpp"

#include <algorithm>

#include "formats/binary/bytes.hpp"
#include "formats/binary/names.hpp"

namespace smfit::binary {

void kernel_sizes::add(const elf_file& cubin, architecture arch) {
  constexpr std::string_view prefix = ".text.";
  const std::hash<std::string_view> hash;
  // Names can share their bytes, so without a bound a small file could fill the memory.
  std::size_t room = cubin.bytes().size();
  for (const elf_section& section : cubin.sections()) {
    if (!starts_with(section.name(), prefix)) {
      continue;
    }
    const std::string_view code = cubin.contents(section);
    if (section.name().size() + code.size() > room) {
      fail_as_damaged("the functions of a cubin overlap");
    }
    room -= section.name().size() + code.size();
    const std::string name = stable_name(section.name().substr(prefix.size()));
    kernel_size& size = by_name_[name];
    size.bytes += code.size();
    size.largest = std::max<std::uint64_t>(size.largest, code.size());
    ++size.copies;
    if (!seen_.insert(hash(name + to_string(arch)) * 31 + hash(code)).second) {
      size.repeated += code.size();
    }
  }
}

}  // namespace smfit::binary
