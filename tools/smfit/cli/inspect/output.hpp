// `smfit inspect` shows its results in these forms.
#pragma once

#include <string>
#include <vector>

#include "check/gate/checks.hpp"

namespace smfit::cli {

// Plain text has the files alone, since the findings go to standard error. Without `details`, a
// package with many files has only its summary.
std::string as_text(const gate::results& outcome, bool is_markdown, bool details);
std::string as_json(const gate::results& outcome, const std::vector<std::string>& suggested_rules);

// Returns a row for each file. Among very many files, those that fare alike share a row.
util::table summary_table(const std::vector<const check::file_report*>& reports);

// Where many files have one message, they share a finding.
std::vector<util::finding> by_cause(const std::vector<util::finding>& findings);

}  // namespace smfit::cli
