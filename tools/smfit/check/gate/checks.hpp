// Holds a shipment against what is required of it.
#pragma once

#include <vector>

#include "check/policy/policy.hpp"
#include "check/report.hpp"
#include "check/requirements.hpp"

namespace smfit::gate {

// The results point into the shipment and the requirements.
struct results {
  std::vector<check::file_report> files;
  std::vector<util::finding> errors;
  std::vector<util::finding> unchecked;
  // These are the requirements that are not met.
  std::vector<util::finding> failures;
  std::vector<util::finding> warnings;
};

results check_shipment(const check::shipment& shipped, const check::requirements& required,
                       const policy::policy& rules, bool names_all_kernels = false);

}  // namespace smfit::gate
