// The three forms of the results.
#pragma once

#include <string>

#include "judgement/report.hpp"

namespace smfit::inspect {

// The files alone, since the findings go to standard error.
std::string as_text(const judgement::results& found);
std::string as_markdown(const judgement::results& found);
std::string as_json(const judgement::results& found);

}  // namespace smfit::inspect
