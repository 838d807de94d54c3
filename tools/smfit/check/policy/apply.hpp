// Holds reports against a policy. They must list the members of their groups.
#pragma once

#include <string>
#include <vector>

#include "check/policy/policy.hpp"
#include "check/report.hpp"
#include "check/requirements.hpp"
#include "formats/packages/walker.hpp"

namespace smfit::policy {

// Marks the gaps that are meant, so that check::check() passes over them. It adds the failures
// of the rules themselves, and a warning for each that matches nothing.
void apply(const policy& rules, check::results& found,
           const std::vector<packages::host_binary>& host_binaries,
           const check::requirements& wanted);

// Whether the group's modules lack the GPU, and nothing has yet said that this is meant.
bool has_open_gap(const check::module_group& group, capability gpu);

// The text of a policy that passes these files, and fails them with one more gap.
std::string first_policy(std::vector<check::file_report> files, const check::requirements& wanted,
                         const std::string& typed_list);

}  // namespace smfit::policy
