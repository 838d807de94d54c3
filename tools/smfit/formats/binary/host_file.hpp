// Finds where an object, program or shared library keeps its CUDA code, on Linux and Windows alike.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "formats/binary/elf.hpp"

namespace smfit::binary {

// This is __fatBinC_Wrapper_t of <fatbinary_section.h>, by which host code hands a fatbin to the
// runtime.
struct wrapper_record {
  static constexpr std::uint32_t expected_magic = 0x466243B1;
  static constexpr std::uint32_t device_link_version = 2;

  std::uint32_t magic;
  std::uint32_t version;
  std::uint64_t data;
  std::uint64_t prelinked;
};

// `tiles` is the second fatbin that --enable-tile gives each source file.
enum class wrapper_kind : unsigned char { source_file, device_link, tiles };

struct wrapper {
  wrapper_kind kind = wrapper_kind::source_file;
  // The target runs from the fatbin to the end of its section. It is empty if the wrapper points at
  // nothing in the file.
  std::string_view target;
};

struct fatbin_section {
  std::string_view bytes;
  bool relocatable = false;
};

struct host_file {
  std::vector<fatbin_section> sections;
  // The wrappers of one kind are in the order in which the linker took their objects.
  std::vector<wrapper> wrappers;
  // These bytes are the section __nv_module_id.
  std::string_view module_ids;
  // These are the plans that smfit put there, as JSON.
  std::vector<std::string_view> plans;
  bool is_object = false;
  bool has_amd_code = false;
};

// Whether the first bytes are those of a Windows program, DLL or object.
bool is_coff(std::string_view bytes);

// These throw `unreadable`.
host_file read_elf_host(const elf_file& elf);
host_file read_coff_host(std::string_view bytes);

// Calls `take(offset of its pointer, record)` for each wrapper in a section of them.
template <class Take>
void for_each_wrapper(std::string_view bytes, const Take& take) {
  for (std::size_t at = 0; at + sizeof(wrapper_record) <= bytes.size(); at += 8) {
    wrapper_record record{};
    bytes.copy(reinterpret_cast<char*>(&record), sizeof record, at);
    if (record.magic == wrapper_record::expected_magic) {
      take(at + offsetof(wrapper_record, data), record);
    }
  }
}

inline wrapper_kind kind_of(const wrapper_record& record, bool for_tiles) {
  if (record.version == wrapper_record::device_link_version) {
    return wrapper_kind::device_link;
  }
  return for_tiles ? wrapper_kind::tiles : wrapper_kind::source_file;
}

}  // namespace smfit::binary
