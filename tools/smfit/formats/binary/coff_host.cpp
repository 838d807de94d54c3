// Reads Windows files, as Microsoft's "PE Format" describes them.
#include <algorithm>
#include <charconv>
#include <map>

#include "formats/binary/bytes.hpp"
#include "formats/binary/host_file.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::binary {
namespace {

struct coff_header {
  std::uint16_t machine;
  std::uint16_t sections;
  std::uint32_t time;
  std::uint32_t symbols_at;
  std::uint32_t symbols;
  std::uint16_t optional_header_size;
  std::uint16_t flags;
};

// An object from /bigobj has this header.
struct big_coff_header {
  char start[12];
  char class_id[16];
  char unused[16];
  std::uint32_t sections;
  std::uint32_t symbols_at;
  std::uint32_t symbols;
};

struct coff_section {
  char name[8];
  std::uint32_t loaded_size;
  std::uint32_t address;
  std::uint32_t stored_size;
  std::uint32_t stored_at;
  std::uint32_t relocations_at;
  std::uint32_t lines_at;
  std::uint16_t relocations;
  std::uint16_t lines;
  std::uint32_t flags;
};

constexpr std::size_t pe_offset_at = 0x3C;
constexpr std::size_t relocation_size = 10;
constexpr std::string_view pe_signature{"PE\0\0", 4};

bool is_pe(std::string_view bytes) {
  if (!starts_with(bytes, "MZ") || bytes.size() < pe_offset_at + 4) {
    return false;
  }
  // The caller may have only the file's start. Text would give a far larger offset.
  const std::size_t at = load<std::uint32_t>(bytes, pe_offset_at, "");
  return at + pe_signature.size() > bytes.size() ? at < 0x10000
                                                 : starts_with(bytes.substr(at), pe_signature);
}

bool is_big_object(std::string_view bytes) {
  constexpr std::string_view class_id =
      "\xC7\xA1\xBA\xD1\xEE\xBA\xA9\x4B\xAF\x20\xFA\xF6\x6A\xA4\xDC\xB8";
  return starts_with(bytes, {"\0\0\xFF\xFF", 4}) && bytes.size() > sizeof big_coff_header::start &&
         starts_with(bytes.substr(sizeof big_coff_header::start), class_id);
}

bool is_plain_object(std::string_view bytes) {
  constexpr std::uint16_t x86_64 = 0x8664;
  constexpr std::uint16_t arm64 = 0xAA64;
  if (bytes.size() < sizeof(coff_header)) {
    return false;
  }
  const auto header = load<coff_header>(bytes, 0, "");
  return (header.machine == x86_64 || header.machine == arm64) &&
         header.optional_header_size == 0 && header.sections > 0;
}

class coff_file {
 public:
  explicit coff_file(std::string_view bytes) : bytes_(bytes), is_image_(is_pe(bytes)) {
    constexpr const char* what = "the COFF header";
    std::uint64_t at = 0;
    std::uint64_t count = 0;
    if (is_big_object(bytes)) {
      const auto header = load<big_coff_header>(bytes, 0, what);
      symbol_size_ = 20;
      symbols_at_ = header.symbols_at;
      strings_at_ = symbols_at_ + header.symbols * symbol_size_;
      at = sizeof header;
      count = header.sections;
    } else {
      at = is_image_ ? load<std::uint32_t>(bytes, pe_offset_at, what) + pe_signature.size() : 0;
      const auto header = load<coff_header>(bytes, at, what);
      at += sizeof header;
      constexpr std::uint16_t magic_of_64_bits = 0x20B;
      if (is_image_ && load<std::uint16_t>(bytes, at, what) == magic_of_64_bits) {
        image_base_ = load<std::uint64_t>(bytes, at + 24, what);
      }
      symbols_at_ = header.symbols_at;
      strings_at_ = symbols_at_ + header.symbols * symbol_size_;
      at += header.optional_header_size;
      count = header.sections;
    }
    for (std::uint64_t index = 0; index < count; ++index) {
      sections_.push_back(
          load<coff_section>(bytes, at + index * sizeof(coff_section), "the section table"));
      // A file that is cut short must not pass for one without CUDA code.
      contents(sections_.back());
      by_address_[sections_.back().address] = index;
    }
  }

  host_file host() const {
    host_file host;
    host.is_object = !is_image_;
    std::size_t room = bytes_.size();
    for (const coff_section& section : sections_) {
      const std::string_view name = short_name(section);
      refuse_if_wiped(name, contents(section));
      host.has_amd_code = host.has_amd_code || name == ".hip_fat";
      if (name == ".nv_fatb" || name == "__nv_rel") {
        host.sections.push_back({contents(section), name == "__nv_rel"});
      } else if (name.substr(0, name.find('\0')) == ".smfit") {
        // Each plan ends with a zero, and the linker pads with more.
        util::append(host.plans, util::parts_of(contents(section), {"\0", 1}));
      } else if (name == "__nv_mod") {
        host.module_ids = contents(section);
      } else if (name == ".nvFatBi") {
        const std::size_t work = contents(section).size() + section.relocations * relocation_size;
        if (work > room) {
          fail_as_damaged("its sections overlap");
        }
        room -= work;
        add_wrappers(host, section);
      }
    }
    return host;
  }

 private:
  // A file whose end is wiped must not pass. A DLL has one of these sections there.
  void refuse_if_wiped(std::string_view name, std::string_view bytes) const {
    const bool has_content = name == ".nvFatBi" || starts_with(name, {".reloc\0", 7}) ||
                             starts_with(name, {".rsrc\0", 6});
    if (is_image_ && has_content && !bytes.empty() &&
        bytes.find_first_not_of('\0') == std::string_view::npos) {
      fail_as_damaged("its section " + std::string(name.substr(0, name.find('\0'))) +
                      " has only zeros");
    }
  }

  // The linker cuts a name to eight letters. An object has the whole one among its strings.
  std::string_view short_name(const coff_section& section) const {
    const std::string_view name(section.name, sizeof section.name);
    std::uint64_t offset = 0;
    if (name.front() != '/' ||
        std::from_chars(name.data() + 1, name.data() + name.size(), offset).ec != std::errc()) {
      return name;
    }
    return slice(bytes_, strings_at_ + offset, name.size(), "a section's name");
  }

  std::string_view contents(const coff_section& section) const {
    const std::uint32_t size =
        is_image_ ? std::min(section.loaded_size, section.stored_size) : section.stored_size;
    return section.stored_at == 0 ? "" : slice(bytes_, section.stored_at, size, "a section");
  }

  std::string_view from(std::size_t section, std::uint64_t offset) const {
    const std::string_view bytes = section < sections_.size() ? contents(sections_[section]) : "";
    return bytes.substr(std::min<std::uint64_t>(offset, bytes.size()));
  }

  std::string_view at_address(std::uint64_t address) const {
    auto after = by_address_.upper_bound(address - image_base_);
    if (after == by_address_.begin()) {
      return {};
    }
    --after;
    return from(after->second, address - image_base_ - after->first);
  }

  std::string_view at_symbol(std::uint32_t index, std::uint64_t addend) const {
    const std::uint64_t at = symbols_at_ + index * symbol_size_;
    const std::size_t number = symbol_size_ == 20
                                   ? load<std::uint32_t>(bytes_, at + 12, "a symbol")
                                   : load<std::uint16_t>(bytes_, at + 12, "a symbol");
    return from(number - 1, load<std::uint32_t>(bytes_, at + 8, "a symbol") + addend);
  }

  void add_wrappers(host_file& host, const coff_section& section) const {
    if (is_image_ && image_base_ == 0) {
      return;  // A 32-bit program has another record.
    }
    std::map<std::size_t, std::uint32_t> symbol_at;
    for (std::size_t index = 0; index < section.relocations; ++index) {
      const std::uint64_t at = section.relocations_at + index * relocation_size;
      symbol_at[load<std::uint32_t>(bytes_, at, "a relocation")] =
          load<std::uint32_t>(bytes_, at + 4, "a relocation");
    }
    for_each_wrapper(contents(section), [&](std::size_t at, const wrapper_record& record) {
      wrapper& added = host.wrappers.emplace_back();
      added.kind = kind_of(record, false);
      if (is_image_) {
        added.target = at_address(record.data);
      } else if (const auto symbol = symbol_at.find(at); symbol != symbol_at.end()) {
        added.target = at_symbol(symbol->second, record.data);
      }
    });
  }

  std::string_view bytes_;
  bool is_image_;
  std::uint64_t image_base_ = 0;
  std::uint64_t symbol_size_ = 18;
  std::uint64_t symbols_at_ = 0;
  std::uint64_t strings_at_ = 0;
  std::vector<coff_section> sections_;
  std::map<std::uint64_t, std::size_t> by_address_;
};

}  // namespace

bool is_coff(std::string_view bytes) {
  return is_pe(bytes) || is_big_object(bytes) || is_plain_object(bytes);
}

host_file read_coff_host(std::string_view bytes) { return coff_file(bytes).host(); }

}  // namespace smfit::binary
