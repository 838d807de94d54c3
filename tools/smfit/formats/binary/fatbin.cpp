#include "formats/binary/fatbin.hpp"

#include <algorithm>

#include "formats/binary/bytes.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::binary {
namespace {

struct fatbin_header {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t entries_size;
};

struct entry_header {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t payload_size;
  std::uint32_t packed_size;
  std::uint32_t options_offset;
  std::uint32_t code_version;
  std::uint32_t architecture;
  std::uint32_t name_offset;
  std::uint32_t name_size;
  std::uint64_t flags;
  std::uint64_t key;
  std::uint64_t unpacked_size;
};

constexpr std::uint16_t kind_ptx = 1;
constexpr std::uint16_t kind_cubin = 2;
constexpr std::uint16_t kind_lto = 8;
constexpr std::uint16_t kind_tile_ir = 0x80;
constexpr std::uint16_t kind_bundle = 0x100;

constexpr std::uint64_t flag_lz4 = 0x2000;
constexpr std::uint64_t flag_zstd = 0x8000;
constexpr std::uint64_t flag_opaque = 0x1000 | 0x4000 | 0x10000;
constexpr std::uint64_t flag_a = 0x100000;
constexpr std::uint64_t flag_f = 0x200000;

// This table follows the header of a bundle. The headers of its images come next.
struct bundle_table {
  std::uint32_t count;
  std::uint32_t size;
};

util::version format_of(const entry_header& entry) {
  const auto number = static_cast<int>(entry.code_version & 0x7FFFFFFF);
  return entry.kind == kind_tile_ir ? util::version{number >> 24, number >> 16 & 0xFF}
                                    : util::version{number >> 16, number & 0xFFFF};
}

bool is_known(const entry_header& entry) {
  constexpr int first_major_with_tiles = 13;
  return entry.kind == kind_cubin || entry.kind == kind_ptx || entry.kind == kind_lto ||
         (entry.kind == kind_tile_ir && format_of(entry).major >= first_major_with_tiles);
}

image image_of(const entry_header& entry) {
  if (entry.architecture < 10 || entry.architecture > 999) {
    fail_as_damaged("an image is for architecture " + std::to_string(entry.architecture));
  }
  architecture arch{capability::from_number(static_cast<int>(entry.architecture))};
  if ((entry.flags & (flag_a | flag_f)) != 0) {
    arch.suffix = (entry.flags & flag_a) != 0 ? arch_suffix::a : arch_suffix::f;
  }
  if (entry.kind == kind_cubin) {
    return {image_kind::cubin, arch};
  }
  return {entry.kind == kind_lto ? image_kind::lto : image_kind::ptx, arch};
}

packing packing_of(const entry_header& entry) {
  if ((entry.flags & flag_opaque) != 0) {
    return packing::opaque;
  }
  if ((entry.flags & flag_zstd) != 0) {
    return packing::zstd;
  }
  return (entry.flags & flag_lz4) != 0 ? packing::lz4 : packing::none;
}

void describe(stored_image& stored, const entry_header& entry) {
  stored.code = image_of(entry);
  stored.is_tile_ir = entry.kind == kind_tile_ir;
  stored.format = format_of(entry);
}

// In a bundle, the field for a header's size holds the image's offset. The header ends with the
// source's name or with the options, each with a terminator and padded to eight bytes.
std::uint64_t bundled_header_size(std::string_view header, const entry_header& entry) {
  std::uint64_t end = sizeof entry;
  if (entry.name_offset != 0) {
    end = std::max(end, std::uint64_t{entry.name_offset} + entry.name_size + 1);
  }
  if (entry.options_offset != 0) {
    const std::uint64_t at = entry.options_offset;
    const std::uint64_t start = load<std::uint32_t>(header, at, "an image's header");
    end = std::max(end, start + load<std::uint32_t>(header, at + 4, "an image's header") + 1);
  }
  return (end + 7) / 8 * 8;
}

void read_bundle(fatbin& into, const stored_image& bundle) {
  constexpr const char* what = "the table of concatenated images";
  const auto table = load<bundle_table>(bundle.header, sizeof(entry_header), what);
  std::string_view headers = bundle.header.substr(sizeof(entry_header) + sizeof table);
  for (std::uint32_t index = 0; index < table.count; ++index) {
    const auto entry = load<entry_header>(headers, 0, what);
    stored_image stored = bundle;
    stored.header = slice(headers, 0, bundled_header_size(headers, entry), what);
    headers.remove_prefix(stored.header.size());
    stored.bundle_header = bundle.header;
    stored.bundle_size = bundle.unpacked_size;
    stored.bundle_offset = entry.header_size;
    stored.unpacked_size = entry.payload_size;
    if (stored.bundle_offset >= stored.bundle_size ||
        stored.unpacked_size > stored.bundle_size - stored.bundle_offset) {
      fail_as_damaged("a concatenated image runs past the end");
    }
    if (is_known(entry)) {
      describe(stored, entry);
      into.images.push_back(stored);
    } else {
      ++into.unknown_entries;
    }
  }
  if (table.count == 0 || headers.find_first_not_of('\0') != std::string_view::npos) {
    ++into.unknown_entries;
  }
}

void read_entries(fatbin& into, std::string_view entries) {
  while (!entries.empty()) {
    const auto entry = load<entry_header>(entries, 0, "an image's header");
    if (entry.header_size < sizeof entry) {
      fail_as_damaged("an image's header gives a wrong size for itself");
    }
    stored_image stored;
    stored.header = slice(entries, 0, entry.header_size, "an image's header");
    stored.payload = slice(entries, entry.header_size, entry.payload_size, "an image");
    entries.remove_prefix(stored.header.size() + stored.payload.size());
    const bool is_bundle = entry.kind == kind_bundle && format_of(entry) == util::version{0, 1};
    if (!is_bundle && !is_known(entry)) {
      ++into.unknown_entries;
      continue;
    }
    stored.packed = packing_of(entry);
    const bool plain = stored.packed == packing::none;
    stored.packed_size = plain ? entry.payload_size : entry.packed_size;
    stored.unpacked_size = plain ? entry.payload_size : entry.unpacked_size;
    slice(stored.payload, 0, stored.packed_size, "a compressed image");
    if (starts_with(stored.payload, {"\0\0\0\0\0\0\0\0", 8})) {
      fail_as_damaged("an image starts with zeros");
    }
    constexpr std::size_t longest_padding = 256;
    if (stored.packed_size > longest_padding &&
        stored.payload.substr(stored.packed_size - longest_padding, longest_padding)
                .find_first_not_of('\0') == std::string_view::npos) {
      fail_as_damaged("an image ends in zeros");
    }
    if (is_bundle) {
      read_bundle(into, stored);
    } else {
      describe(stored, entry);
      into.images.push_back(stored);
    }
  }
}

template <class T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

std::string_view stored_image::name() const {
  if (header.empty()) {
    return {};
  }
  const auto entry = load<entry_header>(header, 0, "an image's header");
  return header.substr(std::min<std::size_t>(entry.name_offset, header.size()), entry.name_size);
}

std::uint64_t stored_image::stored_size() const {
  if (!is_bundled()) {
    return payload.size();
  }
  // Rounding each end makes the shares add up.
  const auto share_before = [this](std::uint64_t offset) {
    return static_cast<std::uint64_t>(static_cast<double>(offset) /
                                      static_cast<double>(bundle_size) *
                                      static_cast<double>(payload.size()));
  };
  return share_before(bundle_offset + unpacked_size) - share_before(bundle_offset);
}

std::vector<image> fatbin::codes() const {
  return util::sorted(util::transformed(images, &stored_image::code));
}

std::string_view first_fatbin(std::string_view bytes) {
  const auto header = load<fatbin_header>(bytes, 0, "a fatbin's header");
  const std::string_view entries =
      slice(bytes, header.header_size, header.entries_size, "a fatbin");
  return bytes.substr(0, header.header_size + entries.size());
}

std::vector<fatbin> read_fatbins(std::string_view bytes) {
  std::vector<fatbin> fatbins;
  // The linker pads with zeros.
  for (std::size_t at = 0; (at = bytes.find_first_not_of('\0', at)) != std::string_view::npos;) {
    const auto header = load<fatbin_header>(bytes, at, "a fatbin's header");
    if (!starts_with(bytes_of(header), fatbin_magic) || header.header_size < sizeof header) {
      fail_as_damaged("the header of fatbin " + std::to_string(fatbins.size() + 1) + " is missing");
    }
    if (header.version != 1) {
      throw unreadable("damaged or too new: a fatbin has version " +
                       std::to_string(header.version));
    }
    const std::string_view entries =
        slice(bytes, at + header.header_size, header.entries_size, "a fatbin");
    fatbin& next = fatbins.emplace_back();
    next.bytes = bytes.substr(at, header.header_size + entries.size());
    read_entries(next, entries);
    at += next.bytes.size();
  }
  return fatbins;
}

std::string fatbin_of(const stored_image& stored) {
  auto entry = load<entry_header>(stored.header, 0, "an image's header");
  entry.name_size = 0;
  entry.name_offset = stored.is_bundled() ? entry.name_offset : 0;
  std::string headers = std::string(bytes_of(entry)).append(stored.header.substr(sizeof entry));
  if (stored.is_bundled()) {
    const bundle_table table{1, static_cast<std::uint32_t>(sizeof table + headers.size())};
    auto bundle = load<entry_header>(stored.bundle_header, 0, "an image's header");
    bundle.header_size = sizeof bundle + table.size;
    headers.insert(0, bytes_of(table)).insert(0, bytes_of(bundle));
  }
  fatbin_header header{0, 1, sizeof header, headers.size() + stored.payload.size()};
  header.magic = load<std::uint32_t>(fatbin_magic, 0, "");
  return std::string(bytes_of(header)).append(headers).append(stored.payload);
}

}  // namespace smfit::binary
