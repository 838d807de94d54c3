// SHA-256. Digests decide which code a GPU gets, and users' builds have no library for them.
#pragma once

#include <string>
#include <string_view>

namespace smfit::util {

// 64 hexadecimal digits.
std::string sha256(std::string_view bytes);

// Of several parts. Their lengths count too, so "ab", "c" differs from "a", "bc".
class digest {
 public:
  digest& add(std::string_view part) {
    parts_ += sha256(part);
    return *this;
  }
  std::string text() const { return sha256(parts_); }

 private:
  std::string parts_;
};

}  // namespace smfit::util
