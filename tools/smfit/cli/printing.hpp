// All that the program prints goes through these functions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "util/finding.hpp"

namespace smfit::cli {

// These two write the text as it is, to standard output and to standard error.
void print(std::string_view text);
void print_to_errors(std::string_view text);

// Writes "smfit: <message>" to standard error, as one printable line.
void print_error(std::string_view message);
void print_warnings(const std::vector<std::string>& warnings);
void print_findings(const std::vector<util::finding>& findings, const std::string& label = "");

// Prints the first few rules that would accept a failure, after a sentence that ends with them.
void suggest_rules(const std::string& start, const std::vector<std::string>& rules);

// This is a packages::progress_listener. It keeps one line on a terminal, once the work has taken a
// while.
void show_progress(std::string_view path, double share);

}  // namespace smfit::cli
