// What every command of the program shares: its description and its exit codes.
#pragma once

#include <string>
#include <vector>

#include "util/error.hpp"
#include "util/finding.hpp"
#include "util/options.hpp"

namespace smfit::cli {

using namespace util;

inline constexpr int exit_ok = 0;
inline constexpr int exit_not_met = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_no_gpu = 77;

struct command {
  const char* name;
  // One line for `smfit --help`, or null for a command that only smfit's own CMake code calls.
  const char* summary;
  // All of `smfit <name> --help`.
  const char* help;
  // Takes the arguments after the name, and gives the exit code.
  int (*run)(const std::vector<std::string>& arguments);
};

inline void refuse_two_forms(const options& given) {
  if (given.has("--json") && given.has("--markdown")) {
    throw usage_error("--json and --markdown cannot stand together.");
  }
}

// Prints the first few rules that would accept a failure, after a sentence that ends with them.
inline void suggest_rules(const std::string& start, const std::vector<std::string>& rules) {
  constexpr std::size_t most_shown = 12;
  if (!rules.empty()) {
    print_error(
        start + " with " + counted(rules.size(), "rule") +
        (rules.size() > most_shown ? ". --json has them all, and these are the first:" : ":"));
  }
  for (std::size_t at = 0; at < rules.size() && at < most_shown; ++at) {
    print_advice(rules[at]);
  }
}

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
