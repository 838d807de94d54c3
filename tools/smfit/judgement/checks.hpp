// Holds the reports against --require and --plan.
#pragma once

#include <optional>
#include <vector>

#include "judgement/report.hpp"
#include "plan_file/plan.hpp"

namespace smfit::judgement {

struct requirements {
  // By present number.
  std::vector<capability> gpus;
  bool later_gpus = false;
  bool allow_partial = false;
  std::optional<std::vector<plan_file::planned_target>> plan;
  // Otherwise a target is held to the plan only if the files have some of it.
  bool every_target = false;

  bool any() const { return !gpus.empty() || plan; }
  // Those that the reports must have a verdict for.
  std::vector<capability> gpus_to_judge() const;
};

// Adds failures and warnings.
void check(results& found, const requirements& wanted);

}  // namespace smfit::judgement
