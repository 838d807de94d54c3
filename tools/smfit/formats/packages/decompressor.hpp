// Unpacks a gzip, bzip2, xz, zstd or lz4 file, and tests its checksums.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

namespace smfit::packages {

bool is_compressed(std::string_view start);

// The CRC of gzip is not tested in a program without zlib.
bool tests_checksum_of(std::string_view start);

class decompressor {
 public:
  // Only a program with libarchive has this function. Failures are thrown as `unreadable`.
  static std::unique_ptr<decompressor> open(std::string_view bytes);

  decompressor() = default;
  decompressor(const decompressor&) = delete;
  decompressor& operator=(const decompressor&) = delete;
  virtual ~decompressor() = default;

  // Returns the number of bytes read, which is 0 only at the end.
  virtual std::size_t read(char* buffer, std::size_t size) = 0;
  // Returns how many of the compressed bytes have been read.
  virtual std::size_t consumed() const = 0;
};

}  // namespace smfit::packages
