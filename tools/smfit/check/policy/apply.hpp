// Holds the tables of a shipment against a policy.
#pragma once

#include <vector>

#include "check/policy/policy.hpp"
#include "check/report.hpp"

namespace smfit::policy {

// Adds the excuses that the rules give to each file. It also adds the failures of the rules
// themselves, and a warning for each rule that does nothing.
void apply(const policy& rules, std::vector<check::excused_file>& files,
           const std::vector<packages::host_binary>& host_binaries,
           const check::requirements& required, std::vector<util::finding>& failures,
           std::vector<util::finding>& warnings);

}  // namespace smfit::policy
