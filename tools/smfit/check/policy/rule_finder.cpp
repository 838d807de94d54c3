#include "check/policy/rule_finder.hpp"

#include <algorithm>
#include <map>

#include "util/sorted.hpp"

namespace smfit::policy {

rule_finder::rule_finder(const policy& rules)
    : rules_(rules), file_rules_of_pattern_(rules.rules.size()) {
  std::map<std::string_view, std::size_t> ids;
  for (std::size_t index = 0; index < rules.rules.size(); ++index) {
    const rule& each = rules.rules[index];
    const std::size_t id = ids.emplace(each.files, index).first->second;
    file_pattern_of_.push_back(id);
    if (id == index) {
      files_.add(each.files, id);
    }
    if (each.kernel.empty()) {
      file_rules_of_pattern_[id].push_back(&each);
    } else if (each.is_literal) {
      kernels_.add_literal(each.kernel, index);
    } else {
      kernels_.add(each.kernel, index);
    }
    names_kernels_ = names_kernels_ || !each.kernel.empty();
  }
}

const std::vector<const rule*>& rule_finder::of_file(const std::string& name) {
  present_patterns_ = files_.find_file(name);
  present_file_rules_.clear();
  for (const std::size_t id : present_patterns_) {
    const std::vector<const rule*>& own = file_rules_of_pattern_[id];
    present_file_rules_.insert(present_file_rules_.end(), own.begin(), own.end());
  }
  matched_.insert(present_file_rules_.begin(), present_file_rules_.end());
  return present_file_rules_;
}

std::vector<const rule*> rule_finder::of_kernel(const check::module_row& module,
                                                const std::string& symbol) {
  std::vector<const rule*> naming = present_file_rules_;
  if (!names_kernels_ || present_patterns_.empty()) {
    return naming;
  }
  const binary::kernel_names names = binary::names_of_kernel(symbol);
  std::vector<std::size_t> ids;
  kernels_.find(names.shown, ids);
  kernels_.find(names.bare, ids);
  kernels_.find_literals(names.instance, ids);
  kernels_.find_literals(names.full, ids);
  for (const std::size_t id : util::sorted(std::move(ids))) {
    const rule& each = rules_.rules[id];
    if (std::binary_search(present_patterns_.begin(), present_patterns_.end(),
                           file_pattern_of_[id]) &&
        (each.beside.empty() || holds(module, each.beside))) {
      naming.push_back(&each);
      matched_.insert(&each);
    }
  }
  return naming;
}

bool rule_finder::accepts_loss(const std::string& file, capability gpu) {
  const std::vector<const rule*>& own = of_file(file);
  return std::any_of(own.begin(), own.end(),
                     [gpu](const rule* each) { return each->accepts_loss(gpu); });
}

bool rule_finder::holds(const check::module_row& module, const std::string& name) {
  if (std::exchange(named_module_, &module) != &module) {
    names_in_module_.clear();
    for (const check::kernel_row& kernel : module.kernels) {
      const binary::kernel_names names = binary::names_of_kernel(kernel.symbol);
      names_in_module_.insert({names.bare, names.instance, names.full});
    }
  }
  return names_in_module_.count(name) > 0;
}

}  // namespace smfit::policy
