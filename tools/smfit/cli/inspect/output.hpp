// The three forms of the results.
#pragma once

#include <string>

#include "check/report.hpp"

namespace smfit::inspect {

// The files alone, since the findings go to standard error. Without `details`, a package with
// many files has only its summary.
std::string as_text(const check::results& found, bool details);
std::string as_markdown(const check::results& found, bool details);
std::string as_json(const check::results& found);

// A row for each file. Among very many, those that fare alike share one.
util::table summary_table(const std::vector<const check::file_report*>& files);

// The pattern that fits all these paths, as "cubins/*.cubin".
std::string common_pattern(const std::vector<std::string>& paths);

// Where many files have one message, they share a finding.
std::vector<util::finding> by_cause(const std::vector<util::finding>& findings);

// Lines that say which rules of a policy would accept the failures. Empty if none would.
std::string suggested_rules(const std::vector<util::finding>& failures);

}  // namespace smfit::inspect
