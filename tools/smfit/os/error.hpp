#pragma once

#include <stdexcept>

namespace smfit::os {

// An error ends the program with exit_bad_input and one line, "smfit: <what>".
struct error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The message gives the cause. The caller adds the file's name.
struct unreadable : error {
  using error::error;
};

}  // namespace smfit::os
