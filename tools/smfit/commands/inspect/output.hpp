// The three forms of the results.
#pragma once

#include <string>

#include "judgement/report.hpp"

namespace smfit::inspect {

// The files alone, since the findings go to standard error. Without `details`, a package with
// many files has only its summary.
std::string as_text(const judgement::results& found, bool details);
std::string as_markdown(const judgement::results& found, bool details);
std::string as_json(const judgement::results& found);

// A row for each file, whose path is shown from `path_start` on.
cli::table summary_table(const std::vector<const judgement::file_report*>& files,
                         std::size_t path_start);

}  // namespace smfit::inspect
