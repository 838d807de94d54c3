#include "check/policy/apply.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "check/policy/rule_finder.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::policy {
namespace {

using check::excused_file;
using check::kernel_place;
using check::launch;
using check::verdict;

bool is_gap(const launch& launched) {
  return launched.outcome == verdict::none || launched.outcome == verdict::not_guaranteed;
}

// These are the copies of one kernel in a pool of files, counted by their images.
struct pooled_copies {
  std::map<std::vector<image>, std::size_t> counts;
  std::size_t most_with_code = 0;
};

// Applies the rules to the files of one package or folder at a time.
class applier {
 public:
  applier(const policy& rules, std::vector<capability> gpus, std::vector<util::finding>& failures)
      : rules_(rules), gpus_(std::move(gpus)), failures_(failures), finder_(rules) {}

  void apply_to(const std::string& root, const std::vector<excused_file*>& files,
                const std::vector<const packages::host_binary*>& host_binaries) {
    files_of_.clear();
    counts_.clear();
    without_code_.clear();
    for (excused_file* excused : files) {
      for (const rule* each : finder_.of_file(excused->file->where.name())) {
        files_of_[each].push_back(excused);
      }
      excuse_kernels(*excused);
    }
    for (const packages::host_binary* file : host_binaries) {
      for (const rule* each : finder_.of_file(file->where.name())) {
        without_code_[each].push_back(file->where.path);
      }
    }
    for (const rule& each : rules_.rules) {
      if (each.what == rule::kind::code) {
        check_code(root, each);
      }
    }
    for (const capability gpu : gpus_) {
      for (const rule& each : rules_.rules) {
        if (each.what == rule::kind::any_for_each_kernel) {
          excuse_pooled_kernels(each, gpu);
        }
      }
      for (const rule& each : rules_.rules) {
        if (each.what == rule::kind::any) {
          excuse_replaced_files(each, gpu);
        }
      }
    }
    check_counts();
  }

  void warn_of_idle_rules(std::vector<util::finding>& warnings) const {
    for (const rule& each : rules_.rules) {
      const std::string kernel = each.kernel.empty() ? "" : " with " + util::in_quotes(each.kernel);
      const auto is_judged = [&each](capability gpu) { return each.gpus.has(gpu); };
      if (each.what == rule::kind::code || each.what == rule::kind::gone ||
          used_.count(&each) > 0) {
        continue;
      }
      if (!finder_.has_matched(each)) {
        warnings.push_back(rules_.about(each, "the rule matches nothing" + kernel));
      } else if (util::any_of(gpus_, is_judged)) {
        warnings.push_back(rules_.about(each, "the rule accepts no gap" + kernel + ", and can go"));
      }
    }
  }

 private:
  // Whether one of the rules accepts what a kernel gets. A rule with a count takes what the others
  // leave.
  bool accept(const std::vector<const rule*>& naming, const launch& launched, capability gpu) {
    const rule* with_count = nullptr;
    bool is_accepted = false;
    for (const rule* candidate : naming) {
      // A `gap` rule also accepts a kernel that has only PTX, but does not count as used for that.
      const bool is_for_it =
          candidate->what == (is_gap(launched) ? rule::kind::gap : rule::kind::jit);
      if (!candidate->gpus.has(gpu) || (!is_for_it && candidate->what != rule::kind::gap)) {
        continue;
      }
      if (candidate->count) {
        with_count = with_count == nullptr && is_for_it ? candidate : with_count;
        continue;
      }
      is_accepted = true;
      if (is_for_it) {
        used_.insert(candidate);
      }
    }
    if (!is_accepted && with_count != nullptr) {
      used_.insert(with_count);
      auto& [first_rule, count] = counts_[{with_count->line, gpu}];
      first_rule = with_count;
      ++count;
    }
    return is_accepted || with_count != nullptr;
  }

  void excuse_kernels(excused_file& excused) {
    std::unordered_map<const check::kernel_row*, std::vector<const rule*>> rules_of;
    excused.for_each_row(check::later_gpus, [&](const kernel_place& place, const launch&) {
      rules_of[place.kernel] = finder_.of_kernel(*place.module, place.kernel->symbol);
      for (const rule* each : rules_of[place.kernel]) {
        std::vector<excused_file*>& holders = files_of_[each];
        if (each->what == rule::kind::code && (holders.empty() || holders.back() != &excused)) {
          holders.push_back(&excused);
        }
        if (each->what == rule::kind::code && !each->kernel.empty()) {
          held_by_file_.insert(place.kernel);
        }
      }
    });
    const check::kernel_table& table = excused.file->table;
    for (const capability gpu : gpus_) {
      for (const std::set<verdict>& verdicts :
           {std::set{verdict::none, verdict::not_guaranteed}, std::set{verdict::jit}}) {
        for (const kernel_place& place : excused.open_rows(gpu, verdicts)) {
          if (accept(rules_of[place.kernel], table.on(*place.set, *place.kernel, gpu), gpu)) {
            excuse(excused, place, gpu);
          }
        }
      }
    }
  }

  // CUB's helper kernel shares the excuse of a kernel in its module that fares as it does.
  void excuse(excused_file& excused, const kernel_place& place, capability gpu) {
    excused.by_policy.emplace(place.kernel, gpu);
    const auto verdict_of = [&](const check::kernel_row& kernel) {
      return excused.file->table.on(*place.set, kernel, gpu).outcome;
    };
    if (helpers_excused_.emplace(place.module, gpu, verdict_of(*place.kernel)).second) {
      for (const check::kernel_row& kernel : place.module->kernels) {
        if (binary::is_helper_kernel(kernel.symbol) &&
            verdict_of(kernel) == verdict_of(*place.kernel)) {
          excused.by_policy.emplace(&kernel, gpu);
        }
      }
    }
  }

  // Specializations of a kernel share its name, so a GPU must have as many as any other has.
  void excuse_pooled_kernels(const rule& pool_rule, capability gpu) {
    std::unordered_map<std::string, pooled_copies> copies_of;
    for (const excused_file* excused : files_of_[&pool_rule]) {
      excused->for_each_row(gpu, [&](const kernel_place& place, const launch& launched) {
        if (held_by_file_.count(place.kernel) > 0) {
          return;
        }
        pooled_copies& copies = copies_of[binary::names_of_kernel(place.kernel->symbol).full];
        const std::size_t count = ++copies.counts[place.set->images];
        copies.most_with_code = std::max(copies.most_with_code, launched.loaded ? count : 0);
      });
    }
    for (excused_file* excused : files_of_[&pool_rule]) {
      for (const kernel_place& place :
           excused->open_rows(gpu, {verdict::none, verdict::not_guaranteed})) {
        pooled_copies& copies = copies_of[binary::names_of_kernel(place.kernel->symbol).full];
        if (held_by_file_.count(place.kernel) == 0 &&
            copies.counts[place.set->images] <= copies.most_with_code) {
          excuse(*excused, place, gpu);
        }
      }
    }
  }

  void excuse_replaced_files(const rule& any_rule, capability gpu) {
    const auto without_code =
        util::filtered(files_of_[&any_rule], [gpu](const excused_file* excused) {
          return check::make_report(*excused).on(gpu).outcome > verdict::jit ||
                 excused->file->table.defines_nothing();
        });
    for (excused_file* excused : without_code) {
      if (without_code.size() < files_of_[&any_rule].size()) {
        excused->replaced_on.push_back(gpu);
      }
    }
  }

  void check_code(const std::string& root, const rule& code_rule) {
    std::vector<std::string>& without_code = without_code_[&code_rule];
    for (excused_file* excused : files_of_[&code_rule]) {
      excused->is_dependency = false;
      if (excused->file->table.defines_nothing()) {
        without_code.push_back(excused->file->where.path);
      }
    }
    for (const std::string& path : without_code) {
      failures_.push_back({path, "it holds no CUDA code, and line " +
                                     std::to_string(code_rule.line) + " of " + rules_.path +
                                     " says that it must"});
    }
    const std::size_t count = files_of_[&code_rule].size();
    if (without_code.empty() && count < code_rule.count.value_or(1)) {
      failures_.push_back(rules_.about(
          code_rule,
          "it asks for " + util::counted(code_rule.count.value_or(1), "file") + " with " +
              (code_rule.kernel.empty() ? "CUDA code" : util::in_quotes(code_rule.kernel)) +
              ", named " + code_rule.files + ", and " +
              (root.empty() ? "the arguments have " : root + " has ") + std::to_string(count)));
    }
  }

  void check_counts() {
    for (const auto& [line_and_gpu, taken] : counts_) {
      const auto& [counting_rule, count] = taken;
      if (count > counting_rule->count.value_or(count)) {
        failures_.push_back(rules_.about(
            *counting_rule, util::counted(count, "kernel") + " of " + counting_rule->files +
                                (counting_rule->what == rule::kind::jit ? " have only PTX for "
                                                                        : " cannot run on ") +
                                check::name_of(line_and_gpu.second) +
                                ", and the rule accepts at most " +
                                std::to_string(counting_rule->count.value_or(0)) +
                                ". `smfit diff` with the last good build names the others"));
      }
    }
  }

  const policy& rules_;
  const std::vector<capability> gpus_;
  std::vector<util::finding>& failures_;
  rule_finder finder_;
  std::set<const rule*> used_;
  // A `code` rule names these kernels with their files, so they are no part of a pool.
  std::set<const check::kernel_row*> held_by_file_;
  std::set<std::tuple<const check::module_row*, capability, verdict>> helpers_excused_;
  // These three are about the present package or folder.
  std::map<const rule*, std::vector<excused_file*>> files_of_;
  std::map<const rule*, std::vector<std::string>> without_code_;
  std::map<std::pair<std::size_t, capability>, std::pair<const rule*, std::size_t>> counts_;
};

}  // namespace

void apply(const policy& rules, std::vector<excused_file>& files,
           const std::vector<packages::host_binary>& host_binaries,
           const check::requirements& required, std::vector<util::finding>& failures,
           std::vector<util::finding>& warnings) {
  if (rules.rules.empty()) {
    return;
  }
  std::map<std::string,
           std::pair<std::vector<excused_file*>, std::vector<const packages::host_binary*>>>
      by_root;
  for (excused_file& each : files) {
    by_root[each.file->where.root()].first.push_back(&each);
  }
  for (const packages::host_binary& file : host_binaries) {
    by_root[file.where.root()].second.push_back(&file);
  }
  applier applying(rules, required.gpus(), failures);
  for (const auto& [root, contents] : by_root) {
    applying.apply_to(root, contents.first, contents.second);
  }
  applying.warn_of_idle_rules(warnings);
}

}  // namespace smfit::policy
