// Finds the rules of a policy that name a file or a kernel.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "check/policy/patterns.hpp"
#include "check/policy/policy.hpp"
#include "check/table.hpp"
#include "formats/binary/names.hpp"

namespace smfit::policy {

class rule_finder {
 public:
  explicit rule_finder(const policy& rules);

  // Gives the rules that are for all of the file. Later calls of of_kernel() are about this file.
  const std::vector<const rule*>& of_file(const std::string& name);
  // Gives those rules, and the ones that name this kernel of the file.
  std::vector<const rule*> of_kernel(const check::module_row& module, const std::string& symbol);
  // Whether any call has given the rule.
  bool has_matched(const rule& each) const { return matched_.count(&each) > 0; }
  // Whether a rule for the whole file lets it lose the GPU.
  bool accepts_loss(const std::string& file, capability gpu);

 private:
  bool holds(const check::module_row& module, const std::string& name);

  const policy& rules_;
  // Many rules may share a pattern of files. Its id is the index of the first of them.
  pattern_set files_;
  pattern_set kernels_;
  std::vector<std::size_t> file_pattern_of_;
  std::vector<std::vector<const rule*>> file_rules_of_pattern_;
  bool names_kernels_ = false;
  std::set<const rule*> matched_;

  std::vector<std::size_t> present_patterns_;
  std::vector<const rule*> present_file_rules_;
  const check::module_row* named_module_ = nullptr;
  std::set<std::string> names_in_module_;
};

}  // namespace smfit::policy
