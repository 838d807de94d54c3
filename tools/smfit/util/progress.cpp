#include "util/progress.hpp"

#include <algorithm>
#include <cstdio>
#include <string>

#include "os/system.hpp"
#include "util/text.hpp"

namespace smfit::util {
namespace {

constexpr std::chrono::milliseconds first_delay{300};
constexpr std::chrono::milliseconds interval{100};

}  // namespace

progress::progress()
    : on_terminal_(os::terminal_width(os::stream::error).has_value()),
      next_(std::chrono::steady_clock::now() + first_delay) {}

void progress::show(std::string_view path, double share) {
  if (!on_terminal_ || std::chrono::steady_clock::now() < next_) {
    return;
  }
  next_ = std::chrono::steady_clock::now() + interval;
  std::string line = "smfit: reading ";
  if (share >= 0) {
    line += '(' + std::to_string(static_cast<int>(100 * std::min(share, 1.0))) + "%) ";
  }
  // A line that wraps cannot be written over, so the path loses its start.
  const std::size_t width = os::terminal_width(os::stream::error).value_or(0);
  const std::size_t room = std::max(width, line.size() + 1) - line.size() - 1;
  const std::string name = printable(path);
  std::size_t start = name.size() - std::min(room, name.size());
  while (start < name.size() && (name[start] & 0xC0) == 0x80) {
    ++start;
  }
  std::fprintf(stderr, "\r%s%s\x1b[K", line.c_str(), name.c_str() + start);
  shown_ = true;
}

void progress::clear() {
  if (shown_) {
    std::fputs("\r\x1b[K", stderr);
    shown_ = false;
  }
}

}  // namespace smfit::util
