#pragma once

#include <chrono>
#include <string_view>

namespace smfit::util {

// One line on standard error, only on a terminal and once the work has taken a while.
class progress {
 public:
  progress();

  // `share` is how much of the outermost package is read, or negative outside one.
  void show(std::string_view path, double share);
  // Call it before any other output.
  void clear();

 private:
  bool on_terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace smfit::util
