#pragma once

#include <string>

namespace smfit::util {

// Of CUDA, or of one of its formats.
struct version {
  int major = 0;
  int minor = 0;

  friend constexpr bool operator<(version a, version b) {
    return a.major != b.major ? a.major < b.major : a.minor < b.minor;
  }
  friend constexpr bool operator==(version a, version b) { return !(a < b) && !(b < a); }

  std::string text() const { return std::to_string(major) + '.' + std::to_string(minor); }
};

}  // namespace smfit::util
