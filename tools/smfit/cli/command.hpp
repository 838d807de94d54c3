// Every command of the program has such a description, and these exit codes.
#pragma once

#include <string>
#include <vector>

#include "cli/printing.hpp"
#include "util/error.hpp"
#include "util/options.hpp"

namespace smfit::cli {

using namespace util;

inline constexpr int exit_ok = 0;
inline constexpr int exit_not_met = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_no_gpu = 77;

struct command {
  const char* name;
  // The summary is one line for `smfit --help`, or null for a command that only smfit's own CMake
  // code calls.
  const char* summary;
  // The help is all of `smfit <name> --help`.
  const char* help;
  // This function takes the arguments after the name, and returns the exit code.
  int (*run)(const std::vector<std::string>& arguments);
};

// Prints both lists, and gives the exit code.
inline int conclude(const std::vector<finding>& failures, const std::vector<finding>& errors) {
  print_findings(failures);
  print_findings(errors);
  if (!errors.empty()) {
    return exit_bad_input;
  }
  return failures.empty() ? exit_ok : exit_not_met;
}

}  // namespace smfit::cli
