#include "check/gate/lock.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "check/gate/checks.hpp"
#include "check/policy/patterns.hpp"
#include "formats/binary/names.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::gate {
namespace {

using check::file_report;
using check::kernel_place;
using check::launch;
using check::verdict;
using policy::as_word;
using policy::kernel_words;
using policy::rule;

constexpr const char* first_line = "smfit-policy 2";

// A set has the files that one pattern names. A pool is a set of cubins or the like, among which
// the host code chooses.
struct file_set {
  std::vector<const file_report*> reports;
  bool is_pool = false;
};

std::string ending_of(const std::string& name) {
  const std::size_t dot = name.find('.', name.rfind('/') + 1);
  return dot == std::string::npos ? "" : name.substr(name.rfind('.'));
}

// Gives each file's name the first of its patterns that matches no other binary.
std::map<std::string, std::string> own_patterns(const check::shipment& shipped) {
  std::map<std::string, std::vector<std::string>> choices;
  for (const check::shipped_file& file : shipped.files) {
    const std::string name = file.where.name();
    choices[name] = {file.is_bare ? name : policy::lasting_pattern(name), name, '/' + name};
  }
  std::vector<std::string> names;
  policy::pattern_set patterns;
  for (const auto& [name, candidates] : choices) {
    patterns.add(candidates[0], 2 * names.size());
    patterns.add(candidates[1], (2 * names.size()) + 1);
    names.push_back(name);
  }
  for (const packages::host_binary& file : shipped.host_binaries) {
    names.push_back(file.where.name());
  }
  std::vector<std::size_t> matched(2 * choices.size());
  for (const std::string& name : util::sorted(names)) {
    for (const std::size_t id : patterns.find_file(name)) {
      ++matched[id];
    }
  }
  std::map<std::string, std::string> chosen;
  for (const auto& [name, candidates] : choices) {
    const std::size_t id = 2 * chosen.size();
    chosen[name] = candidates[matched[id] == 1 ? 0 : matched[id + 1] == 1 ? 1 : 2];
  }
  return chosen;
}

// A census says how the kernels that have one name fare on one GPU.
struct name_census {
  bool has_better_row = false;
  bool is_in_better_module = false;
  std::set<const check::module_row*> modules;
};

// Finds the words that name a row with a gap, and no row that fares better.
class row_namer {
 public:
  // A row fares better if its verdict comes before `gap`.
  row_namer(const file_set& files, capability gpu, verdict gap) {
    for (const file_report* report : files.reports) {
      report->for_each_row(gpu, [&](const kernel_place& place, const launch& launched) {
        const binary::kernel_names& names = names_[place.kernel] =
            binary::names_of_kernel(place.kernel->symbol);
        const bool is_meant = report->by_plan.count({place.set, gpu}) > 0;
        for (const std::string* name : {&names.bare, &names.instance, &names.full}) {
          name_census& census = census_[*name];
          census.has_better_row = census.has_better_row || (launched.outcome < gap && !is_meant);
          census.is_in_better_module =
              census.is_in_better_module || report->file->table.on(*place.set, gpu).outcome < gap;
          census.modules.insert(place.module);
        }
      });
    }
  }

  const std::string& instance_name(const kernel_place& place) {
    return names_[place.kernel].instance;
  }

  // The widest name is best, as it still fits when the kernel's parameters change.
  std::optional<std::string> by_name(const kernel_place& place) {
    const binary::kernel_names& names = names_[place.kernel];
    for (const std::string* name : {&names.bare, &names.instance, &names.full}) {
      if (!census_[*name].has_better_row) {
        return kernel_words(*name);
      }
    }
    return std::nullopt;
  }

  // Another module has a better copy, so this one is known by a kernel beside it.
  std::optional<std::string> by_neighbour(const kernel_place& place) {
    const auto [entry, is_new] = neighbours_.try_emplace(place.module);
    std::string& neighbour = entry->second;
    for (const auto tier : {&binary::kernel_names::bare, &binary::kernel_names::instance}) {
      for (std::size_t row = 0; is_new && row < place.module->kernels.size(); ++row) {
        const std::string& name = names_[&place.module->kernels[row]].*tier;
        const bool tells = !census_[name].is_in_better_module || census_[name].modules.size() == 1;
        if (tells && neighbour.empty() && as_word(name).find('?') == std::string::npos) {
          neighbour = name;
        }
      }
    }
    if (neighbour.empty()) {
      return std::nullopt;
    }
    const binary::kernel_names& names = names_[place.kernel];
    return kernel_words(place.kernel->missing_on.empty() ? names.instance : names.full) +
           " beside " + as_word(neighbour);
  }

 private:
  std::unordered_map<const check::kernel_row*, binary::kernel_names> names_;
  std::unordered_map<std::string_view, name_census> census_;
  std::map<const check::module_row*, std::string> neighbours_;
};

class lock_writer {
 public:
  // `text` is the policy that the new rules add to.
  lock_writer(std::string text, const check::shipment& shipped, const check::requirements& required)
      : text_(std::move(text)),
        shipped_(shipped),
        required_(required),
        patterns_(own_patterns(shipped)) {}

  // `old` says which bundled libraries are the project's own.
  std::vector<std::string> write(const policy::policy& old, bool names_every_file) {
    const results first = check_shipment(shipped_, required_, old);
    add_code_rules(first, names_every_file);
    const results unpooled = judged();
    for (const auto& [pattern, files] : file_sets(unpooled)) {
      const std::string pool_rule = "any " + as_word(pattern) + " for-each-kernel";
      if (files.is_pool && has_open_rows(files) && !util::contains(text_, pool_rule)) {
        file_rules_.insert(pool_rule);
      }
    }
    // Files that are named take their kernels out of their pool, which opens more gaps.
    for (std::size_t known = SIZE_MAX;
         std::exchange(known, file_rules_.size()) != file_rules_.size();) {
      gap_rules_.clear();
      const results pooled = judged();
      for (const auto& [pattern, files] : file_sets(pooled)) {
        for (const capability gpu : required_.gpus()) {
          add_gap_rules(pattern, files, gpu, verdict::not_guaranteed);
          if (required_.no_jit && gpu != check::later_gpus) {
            add_gap_rules(pattern, files, gpu, verdict::jit);
          }
        }
      }
    }
    return lines();
  }

  results judged() const {
    return check_shipment(
        shipped_, required_,
        policy::parse_policy(text_ + '\n' + util::join(lines(), "\n"), "the new policy"));
  }

 private:
  std::vector<std::string> lines() const {
    std::vector<std::string> rules(file_rules_.begin(), file_rules_.end());
    for (const auto& [words, gpus] : gap_rules_) {
      const auto& [files, kernel, keyword] = words;
      rules.push_back(util::join({keyword, check::names_of(util::sorted(gpus)), "in", files}, " "));
      rules.back() += kernel.empty() ? kernel : ' ' + kernel;
    }
    return rules;
  }

  const std::string& pattern_of(const file_report& report) const {
    return patterns_.at(report.file->where.name());
  }

  std::map<std::string, file_set> file_sets(const results& outcome) const {
    std::map<std::string, std::vector<const file_report*>> bare_by_ending;
    std::map<std::string, file_set> sets;
    for (const file_report& report : outcome.files) {
      const std::string ending = ending_of(report.file->where.name());
      if (!report.file->table.defines_nothing()) {
        (report.file->is_bare && !ending.empty() ? bare_by_ending[ending]
                                                 : sets[pattern_of(report)].reports)
            .push_back(&report);
      }
    }
    for (const auto& [ending, reports] : bare_by_ending) {
      const std::string start = util::common_start(util::transformed(
          reports, [](const file_report* report) { return report->file->where.name(); }));
      const bool is_pool = reports.size() > 1;
      sets[is_pool ? start.substr(0, start.rfind('/') + 1) + '*' + ending
                   : pattern_of(*reports.front())] = {reports, is_pool};
    }
    return sets;
  }

  bool has_open_rows(const file_set& files) const {
    const std::vector<capability> gpus = required_.gpus();
    return util::any_of(files.reports, [&gpus](const file_report* report) {
      return util::any_of(gpus, [report](capability gpu) {
        return report->on(gpu).modules_without_code + report->on(gpu).modules_not_guaranteed > 0;
      });
    });
  }

  // Where only bundled libraries hold code, they are taken for the project's own.
  void add_code_rules(const results& outcome, bool names_every_file) {
    const std::map<std::string, file_set> sets = file_sets(outcome);
    const auto is_own = [](const auto& entry) {
      return !entry.second.reports.front()->is_dependency;
    };
    const bool has_own = util::any_of(sets, is_own);
    for (const auto& entry : sets) {
      // `code` would fail a pool with a file that defines nothing, so it then names one file.
      if (!has_own || (names_every_file && is_own(entry))) {
        file_rules_.insert("code " + as_word(entry.second.is_pool && has_empty_file(outcome)
                                                 ? pattern_of(*entry.second.reports.front())
                                                 : entry.first));
      }
    }
  }

  static bool has_empty_file(const results& outcome) {
    return util::any_of(outcome.files, [](const file_report& report) {
      return report.file->is_bare && report.file->table.defines_nothing();
    });
  }

  // `gap` is the best verdict that needs a rule.
  void add_gap_rules(const std::string& pattern, const file_set& files, capability gpu,
                     verdict gap) {
    const bool is_jit = gap == verdict::jit;
    const auto add = [&](const std::string& own_pattern, const std::string& kernel) {
      gap_rules_[{as_word(own_pattern), kernel, is_jit ? "jit" : "gap"}].push_back(gpu);
    };
    std::optional<row_namer> namer;
    std::map<std::string, std::size_t> most_alike;
    std::set<std::string> specialized;
    for (const file_report* report : files.reports) {
      const check::gpu_result result = report->on(gpu);
      if (result.is_spared || !util::contains(required_.gpus(report->file->toolkit), gpu) ||
          (report->is_dependency && (result.outcome == verdict::partial ||
                                     (gpu == check::later_gpus && !result.loads.empty())))) {
        continue;
      }
      std::map<std::string, std::size_t> alike;
      for (const kernel_place& place :
           report->open_rows(gpu, {gap, is_jit ? verdict::jit : verdict::none})) {
        row_namer& names = namer ? *namer : namer.emplace(files, gpu, gap);
        if (report->is_dependency) {
          add(pattern, "");
        } else if (const auto words = names.by_name(place)) {
          add(pattern, *words);
        } else if (files.is_pool && report->file->modules == 1 &&
                   place.kernel->missing_on.empty()) {
          add(pattern_of(*report), kernel_words(names.instance_name(place)));
          specialized.insert(names.instance_name(place));
        } else if (const auto with_neighbour = names.by_neighbour(place)) {
          add(pattern, *with_neighbour);
        } else {
          const std::string& name = names.instance_name(place);
          most_alike[name] =
              files.is_pool ? most_alike[name] + 1 : std::max(most_alike[name], ++alike[name]);
        }
      }
    }
    // Nothing in the file tells these copies from better ones, so only their number can be held.
    for (const auto& [name, count] : most_alike) {
      add(pattern, kernel_words(name) + " at-most " + std::to_string(count));
    }
    // Where GPUs have different numbers of specializations, only their files tell them apart.
    for (const file_report* report : specialized.empty() ? file_set().reports : files.reports) {
      report->for_each_row(gpu, [&](const kernel_place& place, const launch&) {
        if (namer && specialized.count(namer->instance_name(place)) > 0) {
          const std::string words = kernel_words(namer->instance_name(place));
          file_rules_.insert("code " + as_word(pattern_of(*report)) +
                             (starts_with(words, "kernel ") ? ' ' + words : ""));
        }
      });
    }
  }

  const std::string text_;
  const check::shipment& shipped_;
  const check::requirements& required_;
  const std::map<std::string, std::string> patterns_;
  std::set<std::string> file_rules_;
  // The GPUs of each rule are kept by its files, its kernel and its keyword, which is their order.
  std::map<std::tuple<std::string, std::string, std::string>, std::vector<capability>> gap_rules_;
};

std::string first_word(const std::string& line) {
  const std::vector<std::string> words = util::split_at(line, " \t\r\xEF\xBB\xBF");
  return words.empty() ? "" : lower_case(words.front());
}

// Keeps all but the rules that smfit writes. One with a comment is a person's, unless it has a
// count: smfit once wrote those with a comment.
std::vector<std::string> kept_lines(const policy::policy& old,
                                    const std::vector<std::string>& settings) {
  std::set<std::size_t> renewed;
  for (const rule& each : old.rules) {
    const bool is_written = each.what != rule::kind::gone && each.what != rule::kind::any;
    if (is_written && (!each.has_comment ||
                       (each.count && each.what == rule::kind::gap && each.kernel.empty()))) {
      renewed.insert(each.line);
    }
  }
  const bool has_new_driver =
      util::any_of(settings, [](const auto& line) { return first_word(line) == "driver"; });
  std::vector<std::string> kept;
  std::size_t number = 0;
  for (const std::string& line : util::lines_of(old.text.empty() ? first_line : old.text)) {
    if (renewed.count(++number) == 0 && !(has_new_driver && first_word(line) == "driver") &&
        !(line.empty() && !kept.empty() && kept.back().empty())) {
      kept.push_back(first_word(line) == "smfit-policy" ? first_line : line);
    }
  }
  while (kept.back().empty()) {
    kept.pop_back();
  }
  for (const std::string& line : settings) {
    if (!util::contains(kept, line)) {
      kept.push_back(line);
    }
  }
  return kept;
}

}  // namespace

std::string renewed_policy(const policy::policy& old, const std::vector<std::string>& settings,
                           const check::shipment& shipped, const check::requirements& required) {
  const std::vector<std::string> kept = kept_lines(old, settings);
  std::string text = util::join(kept, "\n") + "\n\n";
  for (const std::string& line : lock_writer(text, shipped, required).write(old, true)) {
    const auto has_it = [&line](const std::string& kept_line) {
      return kept_line == line || starts_with(kept_line, line + " #");
    };
    text += util::any_of(kept, has_it) ? "" : line + '\n';
  }
  return text;
}

std::vector<std::string> missing_rules(const policy::policy& rules, const check::shipment& shipped,
                                       const check::requirements& required) {
  check::requirements lenient = required;
  lenient.strict = false;
  lock_writer writer(rules.text.empty() ? first_line : rules.text, shipped, lenient);
  std::vector<std::string> lines = writer.write(rules, false);
  return writer.judged().failures.empty() ? lines : std::vector<std::string>();
}

}  // namespace smfit::gate
