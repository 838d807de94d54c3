// The files of this folder that are for Windows share these helpers. The program's manifest makes
// UTF-8 the code page, so the functions that take `char` are used throughout.
#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <string>
#include <system_error>

namespace smfit::os {

inline std::string last_failure() {
  std::string text = std::system_category().message(static_cast<int>(GetLastError()));
  return text.erase(text.find_last_not_of(". \r\n") + 1);
}

// A handle is closed when it goes, unless it stands for a failure.
class handle {
 public:
  explicit handle(HANDLE value) : value_(value == INVALID_HANDLE_VALUE ? nullptr : value) {}
  handle(const handle&) = delete;
  handle& operator=(const handle&) = delete;
  ~handle() {
    if (value_ != nullptr) {
      CloseHandle(value_);
    }
  }

  HANDLE get() const { return value_; }

 private:
  HANDLE value_;
};

}  // namespace smfit::os
