// Looks into images, compressed or not.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "formats/binary/bytes.hpp"
#include "formats/binary/cubin.hpp"
#include "formats/binary/fatbin.hpp"

namespace smfit::binary {

// The image may be sound, but the program has neither its library nor cuobjdump.
struct missing_tool : unreadable {
  using unreadable::unreadable;
};

class unpacker {
 public:
  // With no path, cuobjdump is looked for when it is needed.
  explicit unpacker(std::string cuobjdump = {},
                    std::uint64_t largest_image = std::uint64_t{1} << 30)
      : cuobjdump_(std::move(cuobjdump)), largest_image_(largest_image) {}

  // LTO code cannot be opened, since only the device link can read it.
  static bool can_open(const stored_image& stored);

  // Whether the image can be opened without cuobjdump.
  static bool can_open_alone(const stored_image& stored);

  // Returns the image of a module that is cheapest to open, or null if none can be opened.
  static const stored_image* cheapest(const fatbin& module);

  // Throws `missing_tool`, or `unreadable` for a damaged image and one that cannot be opened.
  image_symbols symbols(const stored_image& stored) const;

 private:
  friend class image_reader;

  std::string cuobjdump_;
  std::uint64_t largest_image_;
};

// Unpacking takes most of the time of a large file. Each thread holds an image, so there are few.
unsigned unpacking_threads();

// Opens the images of one file in turn, with one buffer.
class image_reader {
 public:
  explicit image_reader(const unpacker& tools) : tools_(tools) {}

  // The bytes last until the next call. It throws as unpacker::symbols() does.
  std::string_view open(const stored_image& stored);

 private:
  const unpacker& tools_;
  std::unique_ptr<char[]> buffer_;
  std::size_t capacity_ = 0;
  // The buffer holds this payload, which the images of a bundle share.
  const char* unpacked_ = nullptr;
  std::string extracted_;
};

}  // namespace smfit::binary
