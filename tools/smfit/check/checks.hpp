// Holds the reports against --require and --plan.
#pragma once

#include "check/report.hpp"
#include "check/requirements.hpp"

namespace smfit::check {

// Adds failures and warnings.
void check(results& found, const requirements& wanted);

}  // namespace smfit::check
