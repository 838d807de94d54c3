// Holds the reports against --require and --plan.
#pragma once

#include "judgement/report.hpp"
#include "judgement/requirements.hpp"

namespace smfit::judgement {

// Adds failures and warnings.
void check(results& found, const requirements& wanted);

}  // namespace smfit::judgement
