// A digest is BLAKE2b with 256 bits. Digests decide which code a GPU gets, and users' builds have
// no library for them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "util/ranges.hpp"

namespace smfit::util {

class digest {
 public:
  digest();

  // Adds bytes to the message, as they are.
  digest& append(std::string_view bytes);
  // Adds one part with its length, so that "ab", "c" differs from "a", "bc".
  digest& add(std::string_view part);
  // Returns 64 hexadecimal digits. More may be added afterwards.
  std::string text() const;

 private:
  static constexpr std::size_t block_size = 128;
  void mix(const char* block, bool is_last);

  std::array<std::uint64_t, 8> state_;
  std::array<char, block_size> pending_{};
  std::size_t pending_size_ = 0;
  std::uint64_t mixed_size_ = 0;
};

inline std::string digest_of(std::string_view bytes) { return digest().append(bytes).text(); }

}  // namespace smfit::util
