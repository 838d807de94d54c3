// What `smfit run` and `smfit devices` print of the machine's diagnostics.
#pragma once

#include <algorithm>
#include <vector>

#include "smfit/machine.hpp"
#include "util/text.hpp"

namespace smfit::cli {

// Prints each diagnostic once, and tells whether one was an error.
inline bool print_diagnostics(const std::vector<diagnostic>& diagnostics) {
  bool failed = false;
  for (auto entry = diagnostics.begin(); entry != diagnostics.end(); ++entry) {
    const auto same = [&entry](const diagnostic& other) { return other.message == entry->message; };
    if (std::none_of(diagnostics.begin(), entry, same)) {
      util::print_error((entry->severity == severity::error ? "" : "warning: ") + entry->message);
    }
    failed = failed || entry->severity == severity::error;
  }
  return failed;
}

}  // namespace smfit::cli
