// Prints the machine's diagnostics, for `smfit run` and `smfit devices`.
#pragma once

#include <set>
#include <vector>

#include "cli/printing.hpp"
#include "smfit/machine.hpp"

namespace smfit::cli {

// Prints each diagnostic once.
inline void print_diagnostics(const std::vector<diagnostic>& diagnostics) {
  std::set<std::string> printed;
  for (const diagnostic& entry : diagnostics) {
    if (printed.insert(entry.message).second) {
      print_error((entry.severity == severity::error ? "" : "warning: ") + entry.message);
    }
  }
}

}  // namespace smfit::cli
