// Writes the rules that accept just the gaps that some files have. Like a lock file, they name each
// kernel on a line of its own.
#pragma once

#include <string>
#include <vector>

#include "check/policy/policy.hpp"
#include "check/shipment.hpp"

namespace smfit::policy {

// Gives the text of a policy that has `settings`, which are lines such as "require 8.0". It keeps
// what a person wrote in the old policy, and has new rules for the rest.
std::string renewed_policy(const policy& old, const std::vector<std::string>& settings,
                           const check::shipment& shipped, const check::requirements& required);

// Gives the lines that the policy lacks. There are none unless they would make the files pass.
std::vector<std::string> missing_rules(const policy& rules, const check::shipment& shipped,
                                       const check::requirements& required);

// Gives a file's name as a pattern, without the parts that change with a release or with Python's.
std::string lasting_pattern(const std::string& name);

// Gives the words that name just this kernel in a rule.
std::string kernel_words(const std::string& name);

}  // namespace smfit::policy
