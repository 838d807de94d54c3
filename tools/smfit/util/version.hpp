#pragma once

#include <string>

#include "util/text.hpp"

namespace smfit::util {

// A version is that of CUDA, or of one of its formats.
struct version {
  int major = 0;
  int minor = 0;

  // Reads the start of a text such as "12.9, V12.9.86". A part that is no number is 0.
  static version at_start_of(std::string_view text) {
    const auto first = static_cast<int>(leading_number(take_until(text, '.')));
    return {first, static_cast<int>(leading_number(text))};
  }

  friend constexpr bool operator<(version a, version b) {
    return a.major != b.major ? a.major < b.major : a.minor < b.minor;
  }
  friend constexpr bool operator==(version a, version b) { return !(a < b) && !(b < a); }

  std::string text() const { return std::to_string(major) + '.' + std::to_string(minor); }
};

}  // namespace smfit::util
