// Writes the rules that accept just the gaps that some files have. Like a lock file, they name each
// kernel on a line of its own.
#pragma once

#include <string>
#include <vector>

#include "check/policy/policy.hpp"
#include "check/shipment.hpp"

namespace smfit::gate {

// Returns the text of a policy that has `settings`, which are lines such as "require 8.0". It keeps
// what a person wrote in the old policy, and has new rules for the rest.
std::string renewed_policy(const policy::policy& old, const std::vector<std::string>& settings,
                           const check::shipment& shipped, const check::requirements& required);

// Returns the lines that the policy lacks. There are none unless they would make the files pass.
std::vector<std::string> missing_rules(const policy::policy& rules, const check::shipment& shipped,
                                       const check::requirements& required);

}  // namespace smfit::gate
