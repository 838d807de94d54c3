// A fatbin is NVIDIA's container for the images of one module. The layout is not documented; the
// tests hold this reader against each toolkit's cuobjdump.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "smfit/arch.hpp"
#include "util/version.hpp"

namespace smfit::binary {

// `opaque` is an encoding of NVIDIA's own, which LTO images have.
enum class packing : unsigned char { none, lz4, zstd, opaque };

struct stored_image {
  // A file does not record a cubin's source, so 9.0(8.0) reads as 9.0. Tile IR reads as PTX, since
  // the driver compiles it for the same GPUs.
  image code;
  bool is_tile_ir = false;
  // The format is PTX's ISA version, the CUDA release of Tile IR, or a cubin's ABI.
  util::version format;
  packing packed = packing::none;
  std::string_view header;
  // The payload includes its padding.
  std::string_view payload;
  // This many of the payload's bytes count.
  std::uint64_t packed_size = 0;
  std::uint64_t unpacked_size = 0;
  // With --concat, several images share a payload. Then these are the header of their entry, the
  // size of them all unpacked, and this one's place there.
  std::string_view bundle_header;
  std::uint64_t bundle_size = 0;
  std::uint64_t bundle_offset = 0;

  bool is_bundled() const { return !bundle_header.empty(); }
  // The name is what fatbinary was given as --ident, and is mostly empty.
  std::string_view name() const;
  // Returns the payload's size, or this image's share of that.
  std::uint64_t stored_size() const;
};

struct fatbin {
  std::string_view bytes;
  std::vector<stored_image> images;
  // This counts the entries of a kind or layout that smfit does not know.
  std::size_t unknown_entries = 0;

  // Returns the images sorted, and without repeats.
  std::vector<image> codes() const;
};

inline constexpr std::string_view fatbin_magic = "\x50\xED\x55\xBA";

// Reads fatbins that stand end to end. It touches only their headers. Throws `unreadable`.
std::vector<fatbin> read_fatbins(std::string_view bytes);

// Returns the fatbin at the start of the bytes, unread. Throws `unreadable`.
std::string_view first_fatbin(std::string_view bytes);

// Returns a fatbin of this image alone, without the name that tools would give to its file.
std::string fatbin_of(const stored_image& stored);

}  // namespace smfit::binary
