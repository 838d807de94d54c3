// A 128-bit FNV-1a hash. It is the same on every machine, so it can be written to a file.
#pragma once

#include <string>
#include <string_view>

namespace smfit::cli {

class digest {
 public:
  // The length counts too, so "ab", "c" differs from "a", "bc".
  digest& add(std::string_view part) {
    for (const char byte : part) {
      add_number(static_cast<unsigned char>(byte));
    }
    add_number(256 + part.size());
    return *this;
  }

  // 32 hexadecimal digits.
  std::string text() const {
    std::string digits;
    for (int shift = 124; shift >= 0; shift -= 4) {
      digits += "0123456789abcdef"[static_cast<unsigned>(state_ >> shift) & 15U];
    }
    return digits;
  }

 private:
  void add_number(std::size_t number) {
    state_ ^= number;
    state_ = (state_ << 88) + (state_ * 0x13B);
  }

  __uint128_t state_ = (__uint128_t{0x6C62272E07BB0142} << 64) | 0x62B821756295C58D;
};

}  // namespace smfit::cli
