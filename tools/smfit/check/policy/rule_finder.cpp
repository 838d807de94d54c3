#include "check/policy/rule_finder.hpp"

#include <map>
#include <utility>

#include "util/ranges.hpp"

namespace smfit::policy {

rule_finder::rule_finder(const policy& rules) : rules_(rules) {
  std::map<std::string_view, std::size_t> ids;
  for (std::size_t index = 0; index < rules.rules.size(); ++index) {
    const rule& each = rules.rules[index];
    const auto [id, is_new] = ids.emplace(each.files, by_files_.size());
    if (is_new) {
      files_.add(each.files, id->second);
    }
    rules_of_files& of_pattern = is_new ? by_files_.emplace_back() : by_files_[id->second];
    of_pattern.names_kernels = of_pattern.names_kernels || !each.kernel.empty();
    if (each.kernel.empty()) {
      of_pattern.for_whole_files.push_back(&each);
    } else if (each.is_literal) {
      of_pattern.kernels.add_literal(each.kernel, index);
    } else {
      of_pattern.kernels.add(each.kernel, index);
    }
  }
}

const std::vector<const rule*>& rule_finder::of_file(const std::string& name) {
  present_kernels_.clear();
  present_file_rules_.clear();
  for (const std::size_t id : files_.find_file(name)) {
    const rules_of_files& of_pattern = by_files_[id];
    util::append(present_file_rules_, of_pattern.for_whole_files);
    if (of_pattern.names_kernels) {
      present_kernels_.push_back(&of_pattern.kernels);
    }
  }
  matched_.insert(present_file_rules_.begin(), present_file_rules_.end());
  return present_file_rules_;
}

std::vector<const rule*> rule_finder::of_kernel(const check::module_row& module,
                                                const std::string& symbol) {
  std::vector<const rule*> naming = present_file_rules_;
  if (present_kernels_.empty()) {
    return naming;
  }
  const binary::kernel_names names = binary::names_of_kernel(symbol);
  std::vector<std::size_t> ids;
  for (const pattern_set* kernels : present_kernels_) {
    kernels->find(names.shown, ids);
    kernels->find(names.bare, ids);
    kernels->find_literals(names.instance, ids);
    kernels->find_literals(names.full, ids);
  }
  for (const std::size_t id : util::sorted(std::move(ids))) {
    const rule& each = rules_.rules[id];
    if (each.beside.empty() || holds(module, each.beside)) {
      naming.push_back(&each);
      matched_.insert(&each);
    }
  }
  return naming;
}

bool rule_finder::accepts_loss(const std::string& file, capability gpu) {
  return util::any_of(of_file(file), [gpu](const rule* each) { return each->accepts_loss(gpu); });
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
