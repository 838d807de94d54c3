#include "check/policy/apply.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "check/policy/patterns.hpp"
#include "formats/binary/names.hpp"

namespace smfit::policy {
namespace {

using check::file_report;
using check::gpu_result;
using check::module_group;
using check::verdict;
using symbols = std::vector<std::string>;
using kernel_keys = std::unordered_set<std::string>;

void add_served(kernel_keys& served, const file_report& file, capability gpu) {
  for (const module_group& group : file.groups) {
    if (!check::contains(group.gaps, gpu) && !check::contains(group.not_guaranteed, gpu)) {
      for (const symbols& member : group.members) {
        for (const std::string& symbol : member) {
          served.insert(binary::kernel_key(symbol));
        }
      }
    }
  }
}

// Moves those members into a group of their own, which is not meant for the GPU.
void set_apart(file_report& file, std::size_t index, const std::vector<bool>& is_meant,
               capability gpu) {
  module_group open = file.groups[index];
  module_group meant = open;
  open.members.clear();
  meant.members.clear();
  for (std::size_t at = 0; at < is_meant.size(); ++at) {
    (is_meant[at] ? meant : open).members.push_back(file.groups[index].members[at]);
  }
  if (meant.members.empty()) {
    return;
  }
  meant.planned_gaps.push_back(gpu);
  gpu_result& result = file.on(gpu);
  const bool has_none = check::contains(meant.gaps, gpu);
  (has_none ? result.modules_without_code : result.modules_not_guaranteed) -= meant.members.size();
  result.modules_not_meant += meant.members.size();
  result.outcome = result.verdict_by_modules();
  result.is_spared = result.outcome == verdict::none && result.modules_without_code == 0;
  for (module_group* part : {&meant, &open}) {
    part->modules = part->members.size();
    if (!open.members.empty()) {
      symbols first = part->members.front();
      binary::put_helpers_last(first);
      part->kernels.assign(first.empty() ? 0 : 1, first.empty() ? "" : kernel_name(first.front()));
      part->has_more_kernels = part->modules > 1 || first.size() > 1;
    }
  }
  file.groups[index] = std::move(meant);
  if (!open.members.empty()) {
    file.groups.push_back(std::move(open));
  }
}

// The files of one package or folder.
class shipment {
 public:
  shipment(const policy& rules, check::results& found, std::set<const rule*>& used)
      : rules_(rules), found_(found), used_(used) {}

  std::vector<file_report*> files;
  std::vector<const packages::host_binary*> host_binaries;

  void check_code(const std::string& root, const rule& each) {
    std::size_t count = 0;
    const std::string cause = "it holds no CUDA code, and line " + std::to_string(each.line) +
                              " of " + rules_.path + " says that it must";
    const std::size_t failures = found_.failures.size();
    for (file_report* file : files_of(each)) {
      file->is_dependency = false;
      count += file->defines_nothing ? 0 : 1;
      if (file->defines_nothing) {
        found_.failures.push_back({file->path, cause});
      }
    }
    for (const packages::host_binary* file : host_binaries) {
      if (each.is_for_file(check::name_below(file->path, file->root_length))) {
        found_.failures.push_back({file->path, cause});
      }
    }
    if (count < each.count.value_or(1) && failures == found_.failures.size()) {
      found_.failures.push_back(rules_.about(
          each,
          "it asks for " + util::counted(each.count.value_or(1), "file") + " with CUDA code, and " +
              (root.empty() ? "the arguments have " : root + " has ") + std::to_string(count)));
    }
    used_.insert(&each);
  }

  void accept_gaps(capability gpu) {
    elsewhere_.clear();
    counts_.clear();
    for (const rule& each : rules_.rules) {
      if (each.what == rule::kind::any_for_each_kernel) {
        for (const file_report* file : files_of(each)) {
          add_served(elsewhere_[&each], *file, gpu);
        }
      }
    }
    for (file_report* file : files) {
      accept_gaps_of(*file, gpu);
    }
    for (const auto& [each, count] : counts_) {
      if (count > each->count.value_or(count)) {
        found_.failures.push_back(rules_.about(
            *each, util::counted(count, "kernel") + " of " + each->files + " cannot run on " +
                       check::name_of(gpu) + ", and the rule accepts at most " +
                       std::to_string(each->count.value_or(0)) +
                       ". `smfit diff` with the last good build names the others"));
      }
    }
    for (const rule& each : rules_.rules) {
      if (each.what == rule::kind::any) {
        accept_any_file(each, gpu);
      }
    }
  }

 private:
  std::vector<file_report*> files_of(const rule& each) const {
    std::vector<file_report*> matched;
    std::copy_if(files.begin(), files.end(), std::back_inserter(matched),
                 [&each](const file_report* file) { return each.is_for_file(file->name()); });
    return matched;
  }

  void accept_any_file(const rule& each, capability gpu) {
    const std::vector<file_report*> matched = files_of(each);
    const auto serves = [gpu](const file_report* file) {
      return file->on(gpu).outcome == verdict::cubin || file->on(gpu).outcome == verdict::jit;
    };
    if (std::any_of(matched.begin(), matched.end(), serves)) {
      used_.insert(&each);
      for (file_report* file : matched) {
        file->on(gpu).is_spared = !serves(file);
      }
    }
  }

  void accept_gaps_of(file_report& file, capability gpu) {
    std::vector<const rule*> own;
    for (const rule& each : rules_.rules) {
      const bool applies = each.is_gap_for(gpu) || each.what == rule::kind::any_for_each_kernel;
      if (applies && each.is_for_file(file.name())) {
        own.push_back(&each);
      }
    }
    // A rule with a count takes what the others leave.
    std::stable_partition(own.begin(), own.end(), [](const rule* each) { return !each->count; });
    std::optional<kernel_keys> served;
    const std::size_t groups = own.empty() ? 0 : file.groups.size();
    for (std::size_t index = 0; index < groups; ++index) {
      if (!has_open_gap(file.groups[index], gpu)) {
        continue;
      }
      if (!served) {
        add_served(served.emplace(), file, gpu);
      }
      std::vector<bool> is_meant;
      for (const symbols& member : file.groups[index].members) {
        is_meant.push_back(accept(member.empty() ? symbols{""} : member, own, *served));
      }
      set_apart(file, index, is_meant, gpu);
    }
  }

  // Modules share helpers, such as CUB's EmptyKernel. So a kernel needs no rule if another module
  // has it for the GPU, as long as a rule speaks of this module.
  bool accept(const symbols& member, const std::vector<const rule*>& own,
              const kernel_keys& served) {
    std::vector<const rule*> takers;
    for (const std::string& symbol : member) {
      const std::string key = binary::kernel_key(symbol);
      const auto taker = std::find_if(own.begin(), own.end(), [&](const rule* each) {
        return each->is_gap() ? each->is_for_kernel(symbol) : elsewhere_[each].count(key) > 0;
      });
      if (taker != own.end()) {
        takers.push_back(*taker);
      } else if (served.count(key) == 0) {
        return false;
      }
    }
    for (const rule* each : takers) {
      used_.insert(each);
      ++counts_[each];
    }
    return !takers.empty();
  }

  const policy& rules_;
  check::results& found_;
  std::set<const rule*>& used_;
  // For the present GPU.
  std::map<const rule*, kernel_keys> elsewhere_;
  std::map<const rule*, std::size_t> counts_;
};

// A gap for a GPU that this run does not require still names something.
bool names_something(const rule& each, const std::vector<file_report>& files) {
  const auto has_kernel = [&each](const module_group& group) {
    return std::any_of(group.members.begin(), group.members.end(), [&](const symbols& member) {
      return std::any_of(member.begin(), member.end(),
                         [&](const std::string& symbol) { return each.is_for_kernel(symbol); });
    });
  };
  return std::any_of(files.begin(), files.end(), [&](const file_report& file) {
    return each.is_for_file(file.name()) &&
           (each.kernels.empty() ||
            std::any_of(file.groups.begin(), file.groups.end(), has_kernel));
  });
}

}  // namespace

bool has_open_gap(const module_group& group, capability gpu) {
  return (check::contains(group.gaps, gpu) || check::contains(group.not_guaranteed, gpu)) &&
         !check::contains(group.planned_gaps, gpu);
}

void apply(const policy& rules, check::results& found,
           const std::vector<packages::host_binary>& host_binaries,
           const check::requirements& wanted) {
  std::set<const rule*> used;
  std::map<std::string, shipment> by_root;
  for (file_report& file : found.files) {
    by_root.try_emplace(file.root(), rules, found, used).first->second.files.push_back(&file);
  }
  for (const packages::host_binary& file : host_binaries) {
    by_root.try_emplace(file.path.substr(0, file.root_length), rules, found, used)
        .first->second.host_binaries.push_back(&file);
  }
  std::vector<capability> gpus = wanted.gpus_to_judge();
  if (check::contains(wanted.gpus_for(std::nullopt), check::later_gpus)) {
    gpus.push_back(check::later_gpus);
  }
  for (auto& [root, files] : by_root) {
    for (const rule& each : rules.rules) {
      if (each.what == rule::kind::code) {
        files.check_code(root, each);
      }
    }
    for (const capability gpu : gpus) {
      files.accept_gaps(gpu);
    }
  }
  for (const rule& each : rules.rules) {
    const auto is_judged = [&each](capability gpu) { return each.is_gap_for(gpu); };
    if (used.count(&each) > 0) {
      continue;
    }
    if (!names_something(each, found.files)) {
      found.warnings.push_back(rules.about(each, "the rule matches nothing"));
    } else if (std::any_of(gpus.begin(), gpus.end(), is_judged)) {
      found.warnings.push_back(rules.about(each, "the rule accepts no gap, and can go"));
    }
  }
}

}  // namespace smfit::policy
