// Takes the tokens by which make and Ninja limit the jobs of a whole build.
#pragma once

#include <string>

namespace smfit::os {

class jobserver {
 public:
  // Connects to the server that a value of MAKEFLAGS names, if this program can reach it.
  explicit jobserver(const std::string& make_flags);
  jobserver(const jobserver&) = delete;
  jobserver& operator=(const jobserver&) = delete;
  // Gives back the tokens that are still held.
  ~jobserver();

  bool is_there() const { return pipe_ >= 0; }
  // Takes tokens or gives them back, so as to hold `count`. It never waits, and returns how many
  // it holds.
  std::size_t hold(std::size_t count);

 private:
  int pipe_ = -1;
  std::string tokens_;
};

}  // namespace smfit::os
