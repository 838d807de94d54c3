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

  // Returns the rules that are for all of the file. Later calls of of_kernel() are about this file.
  const std::vector<const rule*>& of_file(const std::string& name);
  // Returns those rules, and the ones that name this kernel of the file.
  std::vector<const rule*> of_kernel(const check::module_row& module, const std::string& symbol);
  // Whether any call has given the rule.
  bool has_matched(const rule& each) const { return matched_.count(&each) > 0; }
  // Whether a rule for the whole file lets it lose the GPU.
  bool accepts_loss(const std::string& file, capability gpu);

 private:
  // These are the rules that have one pattern of files. A kernel's id is its rule's index.
  struct rules_of_files {
    std::vector<const rule*> for_whole_files;
    pattern_set kernels;
    bool names_kernels = false;
  };

  bool holds(const check::module_row& module, const std::string& name);

  const policy& rules_;
  pattern_set files_;
  std::vector<rules_of_files> by_files_;
  std::set<const rule*> matched_;

  std::vector<const pattern_set*> present_kernels_;
  std::vector<const rule*> present_file_rules_;
  const check::module_row* named_module_ = nullptr;
  std::set<std::string> names_in_module_;
};

}  // namespace smfit::policy
