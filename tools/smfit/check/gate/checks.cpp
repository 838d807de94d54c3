#include "check/gate/checks.hpp"

#include <map>
#include <set>

#include "check/plans.hpp"
#include "check/policy/apply.hpp"
#include "util/paths.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::gate {
namespace {

using namespace check;

void excuse_by_plan(excused_file& excused, const plan_match& match) {
  const kernel_table& table = excused.file->table;
  std::set<capability> without_lto_code;
  for (const module_set& set : table.sets()) {
    for (const capability gpu : table.gpus()) {
      const launch launched = table.on(set, gpu);
      // A library that leaves its link to its users has no code yet for its LTO sources.
      const bool is_as_planned =
          (launched.lack == lack_of_code::awaits_link && !match.targets().empty()) ||
          (launched.outcome != verdict::cubin && launched.outcome != verdict::unknown &&
           match.leaves_out(set, gpu));
      if (is_as_planned) {
        excused.by_plan.emplace(&set, gpu);
      }
      if (is_as_planned && has_kind(set.images, image_kind::lto)) {
        without_lto_code.insert(gpu);
      }
    }
  }
  // A device link names the kernels of LTO modules, and does not say which module each is from.
  for (const module_set& set : table.sets()) {
    for (const capability gpu : without_lto_code) {
      if (set.is_device_link) {
        excused.by_plan.emplace(&set, gpu);
      }
    }
  }
}

void apply_carried_plan(excused_file& excused) {
  plan_match match({&excused.file->table});
  match.take_those_present(excused.file->carried_plan);
  excuse_by_plan(excused, match);
  for (const missing_code& missing : match.missing()) {
    if (missing.is_a_whole_part()) {
      excused.notes.push_back("By the plan that it carries, " + missing.sentence() + '.');
    }
  }
  excused.carried_targets = util::sorted(util::transformed(match.targets(), &planned_target::name));
  if (!excused.carried_targets.empty()) {
    excused.notes.push_back("It carries the plan of " + util::join(excused.carried_targets, ", ") +
                            ". The gaps that the plan intends do not count.");
  }
}

// One link makes a library or a program. All loose objects together count as one more.
std::vector<std::vector<excused_file*>> by_link(std::vector<excused_file>& files) {
  std::vector<std::vector<excused_file*>> links;
  std::vector<excused_file*> loose;
  for (excused_file& excused : files) {
    (excused.file->is_target ? links.emplace_back() : loose).push_back(&excused);
  }
  links.insert(links.end(), loose.empty() ? 0 : 1, loose);
  return links;
}

// Returns the targets whose code is there.
std::vector<const planned_target*> apply_plan(std::vector<excused_file>& files,
                                              const std::vector<planned_target>& plan,
                                              results& outcome) {
  std::vector<const planned_target*> present;
  for (const std::vector<excused_file*>& link : by_link(files)) {
    const auto tables =
        util::transformed(link, [](const excused_file* excused) { return &excused->file->table; });
    const shipped_file& first = *link.front()->file;
    plan_match match(tables);
    match.take_best_fits(plan, first.is_target ? util::file_name(first.where.path) : "");
    for (excused_file* excused : link) {
      excused->targets = match.targets();
      excuse_by_plan(*excused, match);
    }
    for (const missing_code& missing : match.missing()) {
      (missing.is_a_whole_part() ? outcome.failures : outcome.warnings)
          .push_back({link.size() == 1 ? first.where.path : "", missing.sentence()});
    }
    util::append(present, match.targets());
  }
  std::vector<std::string> absent;
  for (const planned_target& target : plan) {
    if (!target.modules.empty() && !util::contains(present, &target)) {
      absent.push_back(util::in_quotes(target.name));
    }
  }
  if (!absent.empty()) {
    outcome.failures.push_back(
        {"", "no file holds the code of the plan's target" +
                 std::string(absent.size() > 1 ? "s " : " ") + util::join(absent, ", ") +
                 (present.empty() ? "" : ". To check only some targets, name them by --target")});
  }
  return present;
}

// Returns the words that name a kernel with this verdict, and that say why it has no code.
std::string example_of(const file_report& report, capability gpu, verdict outcome, bool is_named) {
  constexpr const char* causes[] = {"", ": the device link left it out",
                                    ": the module's image for that GPU does not hold it", ""};
  const std::vector<kernel_place> rows = report.open_rows(gpu, {outcome});
  if (rows.empty()) {
    return {};
  }
  const auto has_label = [](const kernel_place& row) { return !row.label().empty(); };
  const kernel_place* labelled = util::first_where(rows, has_label);
  const kernel_place& row = labelled != nullptr ? *labelled : rows.front();
  const char* lead = row.kernel->symbol.empty() ? ", such as " : ", such as that of ";
  return (is_named && labelled != nullptr ? lead + row.label() : "") +
         causes[static_cast<int>(report.file->table.on(*row.set, *row.kernel, gpu).lack)];
}

std::string driver_shortfall(const gpu_result& result, const requirements& required) {
  if (!required.driver || result.loads.empty()) {
    return {};
  }
  const named_driver& driver = *required.driver;
  if (const auto last = last_driver_for(result.gpu); last && last->cuda < driver.cuda) {
    return "no driver after " + last->name() + ", so " + driver.name + " does not run it";
  }
  if (const auto first = first_driver_for(result.gpu); first && driver.cuda < first->cuda) {
    return "no driver before " + first->name() + ", so " + driver.name + " does not run it";
  }
  if (!result.driver) {
    return "code from a toolkit that smfit cannot tell, so --driver is unchecked";
  }
  if (!(driver.cuda < result.driver->cuda)) {
    return {};
  }
  return "code that needs driver " + result.driver->name() + ", not " + driver.name + ": " +
         result.driver->reason() +
         (driver.may_be_newer
              ? ". Give --driver as a CUDA release, as smfit does not know that branch"
              : "");
}

// The text is empty if the GPU gets what it should. A GPU that is not named comes from a plan.
std::string shortfall(const file_report& report, capability gpu, bool is_named,
                      const requirements& required) {
  const gpu_result result = report.on(gpu);
  const auto share = [&report](std::size_t modules) {
    return std::to_string(modules) + " of " + util::counted(report.judged_modules, "module");
  };
  if (result.is_spared) {
    return {};
  }
  // A library with modules for single GPUs is normal, and chooses among them itself.
  if (report.is_dependency && result.outcome == verdict::partial) {
    return driver_shortfall(result, required);
  }
  if (result.outcome == verdict::none && (result.modules_without_code > 0 || is_named)) {
    return "no code" + example_of(report, gpu, verdict::none, false);
  }
  if (result.outcome == verdict::partial && !required.allow_partial) {
    return "no code in " + share(result.modules_without_code) +
           example_of(report, gpu, verdict::none, true);
  }
  if (result.modules_unknown > 0) {
    return "an unknown verdict: in " + util::counted(result.modules_unknown, "module") +
           ", only an image of a kind that this smfit does not know could serve it";
  }
  // A plan's kernel that is not written for a Tegra part is simply absent there.
  if (result.modules_not_guaranteed > 0 && (report.targets.empty() || is_named)) {
    return "only another GPU's cubin, which is not guaranteed to run on a Tegra part";
  }
  if (required.no_jit && result.modules_with_only_ptx > 0) {
    return "only PTX or LTO code, which --no-jit rules out, in " +
           share(result.modules_with_only_ptx) + example_of(report, gpu, verdict::jit, true);
  }
  return driver_shortfall(result, required);
}

std::string lack_of_ptx(const file_report& report, const image& entry, bool partial_will_do) {
  const bool is_plain = serves_later_gpus(entry);
  const gpu_result later = report.on(later_gpus);
  const capability entry_gpu = present_number(entry.arch.gpu);
  // A dependency's PTX is as new as its own toolkit.
  const bool is_asked = is_plain
                            ? !later.is_spared && (!report.is_dependency || later.loads.empty())
                            : !report.is_dependency && !report.on(entry_gpu).is_spared;
  if (!is_asked) {
    return {};
  }
  if (is_plain && later.outcome != verdict::jit &&
      (later.outcome != verdict::partial || !partial_will_do)) {
    return std::string("--require has PTX, but the verdict for later GPUs is ") +
           name_of(later.outcome);
  }
  const auto will_do = [&](const image& code) {
    return code.kind == image_kind::ptx && runs_on(code, entry.arch.gpu) &&
           code.arch.suffix == entry.arch.suffix;
  };
  bool in_any = false;
  bool in_all = true;
  for (const module_group& group : report.groups) {
    const bool is_exempt = group.set->is_empty || util::contains(group.meant_gaps, later_gpus) ||
                           util::contains(group.meant_gaps, entry_gpu);
    const bool has_it = !group.set->is_empty && util::any_of(group.set->images, will_do);
    in_any = in_any || has_it;
    in_all = in_all && (has_it || is_exempt);
  }
  if ((in_any && (partial_will_do || !is_plain)) || (in_all && is_plain)) {
    return {};
  }
  return "--require has PTX for " + to_string(entry.arch) + ", but " +
         (in_any ? "not every" : "no") + " module has that" + (is_plain ? " or older PTX" : "");
}

// A project has its special code in a few modules, so one module with the suffix is enough.
std::string lack_of_suffix(const std::vector<const file_report*>& reports, const image& entry) {
  const auto has_suffix = [&](const image& code) { return code.arch.suffix >= entry.arch.suffix; };
  for (const capability gpu : gpus_named({entry}, reports.front()->file->toolkit)) {
    const auto has_a_stand_in = [&](const module_set& set) {
      return set.asked_for != plan_file::matching_form(set.images) &&
             has_suffix(loaded_image(set.asked_for, gpu).value_or(image()));
    };
    std::vector<image> loads;
    bool is_met = false;
    for (const file_report* report : reports) {
      util::append(loads, report->on(gpu).loads);
      is_met = is_met || util::any_of(report->file->table.sets(), has_a_stand_in);
    }
    if (!is_met && !loads.empty() && util::none_of(loads, has_suffix)) {
      return "--require has " + to_string(entry.arch) + ", but " + to_string(gpu) + " gets only " +
             to_string(util::sorted(loads));
    }
  }
  return {};
}

class checker {
 public:
  checker(results& outcome, const requirements& required)
      : outcome_(outcome), required_(required) {}

  // `in_plan` are the targets of --plan whose code is there.
  void check_files(const std::vector<const planned_target*>& in_plan) {
    std::set<std::string> roots_with_code;
    for (const file_report& report : outcome_.files) {
      if (!report.file->table.defines_nothing()) {
        roots_with_code.insert(report.file->where.root());
      }
    }
    std::map<std::string, std::vector<const file_report*>> project_files;
    for (const file_report& report : outcome_.files) {
      const std::string root = report.file->where.root();
      std::vector<const file_report*>& of_project = project_files[root];
      // Such a file has only host code, which nvcc happens to have compiled.
      if (!report.file->table.defines_nothing() || roots_with_code.count(root) == 0) {
        of_project.insert(of_project.end(), report.is_dependency ? 0 : 1, &report);
        // A file from outside the plan, such as a bundled library, must serve its GPUs as well.
        check_file(report, report.targets.empty() ? in_plan : report.targets);
      }
    }
    for (const auto& [root, of_project] : project_files) {
      check_together(root, of_project);
    }
  }

 private:
  void fail(const std::string& path, const std::string& message) {
    if (!message.empty() && said_.emplace(path, message).second) {
      outcome_.failures.push_back({path, message});
    }
  }

  void check_file(const file_report& report, const std::vector<const planned_target*>& targets) {
    const std::string& path = report.file->where.path;
    const std::vector<capability> named = gpus_named(required_.entries, report.file->toolkit);
    std::set<capability> gpus(named.begin(), named.end());
    for (const planned_target* target : targets) {
      gpus.insert(target->requested.begin(), target->requested.end());
    }
    for (const capability gpu : gpus) {
      const std::string text = shortfall(report, gpu, util::contains(named, gpu), required_);
      fail(path, text.empty() ? text : to_string(gpu) + " is required, and has " + text);
    }
    for (const image& entry : required_.entries) {
      if (entry.kind == image_kind::ptx) {
        fail(path, lack_of_ptx(report, entry, required_.allow_partial || report.is_dependency));
      }
    }
  }

  // Checks what the own files of one package or folder must have between them.
  void check_together(const std::string& root, const std::vector<const file_report*>& of_project) {
    if (of_project.empty()) {
      fail(root, required_.entries.empty()
                     ? ""
                     : "only the libraries that were copied into it hold CUDA code. If one is the "
                       "project's own, name it in a policy's `code` rule");
      return;
    }
    const std::string& path = of_project.size() == 1 ? of_project.front()->file->where.path : root;
    for (const capability gpu : gpus_named(required_.entries, of_project.front()->file->toolkit)) {
      const auto is_spared = [gpu](const file_report* each) { return each->on(gpu).is_spared; };
      if (util::all_of(of_project, is_spared)) {
        fail(path, to_string(gpu) + " is required, and no file has code for it");
      }
    }
    for (const image& entry : required_.entries) {
      const image as_stored = plan_file::matching_form({entry}).front();
      if (entry.kind != image_kind::ptx && as_stored.arch.suffix != arch_suffix::none) {
        fail(path, lack_of_suffix(of_project, as_stored));
      }
    }
  }

  results& outcome_;
  const requirements& required_;
  std::set<std::pair<std::string, std::string>> said_;
};

void add_what_was_not_checked(results& outcome, const shipment& shipped,
                              const requirements& required) {
  for (const file_report& report : outcome.files) {
    const std::string& missing_tool = report.file->missing_tool;
    const auto lacks_names = [](const module_group& group) {
      return group.has_more_kernels && !group.behind_in_code.empty();
    };
    if (!missing_tool.empty() && util::any_of(report.groups, lacks_names)) {
      outcome.errors.push_back(
          {report.file->where.path, "cannot name the kernels without code: " + missing_tool});
    }
  }
  for (const packages::host_binary& file : shipped.host_binaries) {
    if (file.has_amd_code && !shipped.files.empty()) {
      outcome.warnings.push_back(
          {file.where.path, "it holds AMD code, which smfit does not judge"});
    }
  }
  for (const image& entry : required.entries) {
    if (entry.source.gpu != entry.arch.gpu) {
      outcome.warnings.push_back({"", "--require has " + to_string(entry) +
                                          ", but a file does not record what a cubin was "
                                          "compiled from"});
    }
  }
  for (const util::finding& each : shipped.unchecked) {
    (required.any() ? outcome.failures : outcome.warnings)
        .push_back({each.path, "unchecked: " + each.message});
  }
}

}  // namespace

results check_shipment(const shipment& shipped, const requirements& required,
                       const policy::policy& rules, bool names_all_kernels) {
  results outcome{{}, shipped.errors, shipped.unchecked, {}, {}};
  std::vector<excused_file> files;
  for (const shipped_file& file : shipped.files) {
    files.push_back({&file, file.is_bundled()});
    files.back().notes = file.notes;
    if (!required.plan && !file.carried_plan.empty()) {
      apply_carried_plan(files.back());
    }
  }
  const std::vector<const planned_target*> in_plan =
      required.plan ? apply_plan(files, *required.plan, outcome) : decltype(in_plan)();
  policy::apply(rules, files, shipped.host_binaries, required, outcome.failures, outcome.warnings);
  for (excused_file& each : files) {
    outcome.files.push_back(make_report(std::move(each), names_all_kernels));
  }
  checker(outcome, required).check_files(in_plan);
  add_what_was_not_checked(outcome, shipped, required);
  if (required.strict) {
    util::append(outcome.failures, outcome.warnings);
    outcome.warnings.clear();
  }
  return outcome;
}

}  // namespace smfit::gate
