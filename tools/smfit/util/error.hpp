// The errors that end a command.
#pragma once

#include "os/error.hpp"

namespace smfit::util {

using os::error;

// The program adds a line to this error that points to the command's help.
struct usage_error : error {
  using error::error;
};

// The program ends with the command's help when this is thrown.
struct help_requested : std::exception {};

}  // namespace smfit::util
