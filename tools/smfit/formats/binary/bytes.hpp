// These reads check their bounds. The readers take a file's bytes as a view, and their results
// point into it.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "util/error.hpp"

#ifdef __BYTE_ORDER__
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "CUDA's files are little-endian");
#endif

namespace smfit::binary {

using os::unreadable;

// The file may be sound, and may hold CUDA code, but smfit cannot look into it.
struct unchecked : unreadable {
  using unreadable::unreadable;
};

[[noreturn]] inline void fail_as_damaged(const std::string& cause) {
  throw unreadable("damaged: " + cause);
}

// `what` names the part, as in "the section table".
inline std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size,
                              const char* what) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    throw unreadable(std::string("cut short or damaged: ") + what + " runs past the end");
  }
  return bytes.substr(offset, size);
}

template <class T>
T load(std::string_view bytes, std::uint64_t offset, const char* what) {
  T value;
  const std::string_view stored = slice(bytes, offset, sizeof value, what);
  std::memcpy(&value, stored.data(), stored.size());
  return value;
}

}  // namespace smfit::binary
