// These errors end a command.
#pragma once

#include <string>

#include "os/error.hpp"

namespace smfit::util {

using os::error;

// The program adds a line to this error that points to the command's help.
struct usage_error : error {
  using error::error;
};

// The program ends with the command's help when this is thrown.
struct help_requested : std::exception {};

// Returns the result of `work`. An error that it throws gets `subject` and a colon before it.
template <class Work>
auto naming_errors(const std::string& subject, const Work& work) {
  try {
    return work();
  } catch (const error& problem) {
    throw error(subject + ": " + problem.what());
  }
}

}  // namespace smfit::util
