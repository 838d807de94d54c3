#include "check/checks.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "check/entry_checks.hpp"
#include "formats/binary/names.hpp"
#include "util/sorted.hpp"
#include "util/text.hpp"

namespace smfit::check {
namespace {

using plan_file::planned_modules;
using plan_file::planned_target;
using targets = std::vector<const planned_target*>;

// What one link made: a library or program, or else all the loose objects together.
struct holding {
  std::vector<const file_report*> files;
  std::map<std::vector<image>, std::size_t> modules;

  void add(const file_report& file) {
    files.push_back(&file);
    for (const module_group& group : file.groups) {
      modules[group.asked_for] += group.has_tile_code || group.is_embedded ? 0 : group.modules;
    }
  }

  std::string path() const { return files.size() == 1 ? files.front()->path : ""; }

  std::size_t count(const planned_modules& planned) const {
    const auto found = modules.find(planned.images);
    return found != modules.end() ? found->second : 0;
  }

  bool lacks_a_part_of(const planned_modules& planned) const {
    return count(planned) + planned.smallest_part <= planned.count;
  }
};

std::vector<holding> holdings_of(const std::vector<file_report>& files) {
  std::vector<holding> all;
  holding loose;
  for (const file_report& file : files) {
    (file.is_target ? all.emplace_back() : loose).add(file);
  }
  if (!loose.files.empty()) {
    all.push_back(loose);
  }
  return all;
}

// ops, libops.so.1, libops.a and ops.cpython-312-x86_64-linux-gnu.so are named for the target ops.
bool is_named_for(std::string_view path, const std::string& target) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  for (const std::string& stem : {target, "lib" + target}) {
    if (name == stem || detail::starts_with(name, stem + '.')) {
      return true;
    }
  }
  return false;
}

// First the targets that it is named for, and then whichever explain most of its other modules.
// Among equals, one that is all there is preferred.
targets targets_in(const holding& held, const std::vector<planned_target>& plan) {
  targets chosen;
  std::set<std::vector<image>> explained;
  const auto choose = [&](const planned_target& target) {
    chosen.push_back(&target);
    for (const planned_modules& planned : target.modules) {
      explained.insert(planned.images);
    }
  };
  for (const planned_target& target : plan) {
    if (held.files.front()->is_target && is_named_for(held.path(), target.name)) {
      choose(target);
    }
  }
  for (;;) {
    const planned_target* best = nullptr;
    std::pair<bool, std::size_t> best_score;
    for (const planned_target& target : plan) {
      std::pair<bool, std::size_t> score{true, 0};
      for (const planned_modules& planned : target.modules) {
        score.first = score.first && !held.lacks_a_part_of(planned);
        if (explained.count(planned.images) == 0) {
          score.second += std::min(held.count(planned), planned.count);
        }
      }
      if (score.second > 0 && (best == nullptr || score > best_score)) {
        best = &target;
        best_score = score;
      }
    }
    if (best == nullptr) {
      return chosen;
    }
    choose(*best);
  }
}

// Whether the plan itself gives these modules no code for a GPU that the build is for.
// A library that leaves its link to its users has no code yet for LTO sources, which is as planned.
bool is_planned_gap(const file_report& file, const module_group& group, capability gpu,
                    const targets& owners) {
  const bool awaits_link = file.unlinked_modules > 0 && !loaded_image(group.images, gpu);
  for (const planned_target* target : owners) {
    if (group.is_embedded || !target->is_for(gpu)) {
      continue;
    }
    for (const planned_modules& modules : target->modules) {
      if (modules.has_images(group.asked_for, group.has_tile_code) &&
          (awaits_link || !loaded_image(modules.intended, gpu))) {
        return true;
      }
    }
  }
  return false;
}

// "void ns::gemm<int>(int*)" starts with "ns::gemm".
std::string start_of_name(std::string_view kernel) {
  detail::remove_prefix(kernel, "void ");
  return std::string(kernel.substr(0, kernel.find_first_of("<(\"", 1)));
}

class checker {
 public:
  checker(results& found, const requirements& wanted) : found_(found), wanted_(wanted) {
    for (const file_report& file : found.files) {
      if (!file.defines_nothing) {
        roots_with_code_.insert(file.root());
      }
    }
  }

  void check_without_plan() {
    for (const file_report& file : found_.files) {
      check_gpus(file, {}, {});
    }
  }

  void check_against(const std::vector<planned_target>& plan) {
    const std::vector<holding> holdings = holdings_of(found_.files);
    std::vector<targets> owners;
    targets present;
    for (const holding& held : holdings) {
      owners.push_back(targets_in(held, plan));
      present.insert(present.end(), owners.back().begin(), owners.back().end());
    }
    for (std::size_t index = 0; index < holdings.size(); ++index) {
      for (const planned_target* target : owners[index]) {
        check_parts(holdings[index], *target);
      }
      // A file from outside the plan, such as a bundled library, must serve its GPUs as well.
      const std::vector<capability> gpus =
          requested_by(owners[index].empty() ? present : owners[index]);
      for (const file_report* file : holdings[index].files) {
        check_gpus(*file, gpus, owners[index]);
      }
    }
    std::vector<std::string> absent;
    for (const planned_target& target : plan) {
      if (!target.modules.empty() && std::count(present.begin(), present.end(), &target) == 0) {
        absent.push_back(util::in_quotes(target.name));
      }
    }
    if (!absent.empty()) {
      found_.failures.push_back(
          {"", "no file holds the code of the plan's target" +
                   std::string(absent.size() > 1 ? "s " : " ") + util::join(absent, ", ") +
                   (present.empty() ? "" : ". To check only some targets, name them by --target")});
    }
  }

  // What the files of each package or folder must have between them.
  void check_together() {
    std::map<std::string, std::vector<const file_report*>> own_files;
    for (const file_report& file : found_.files) {
      std::vector<const file_report*>& own = own_files[file.root()];
      if (!file.is_dependency && !is_beside_code(file)) {
        own.push_back(&file);
      }
    }
    for (const auto& [root, own] : own_files) {
      if (own.empty() && !wanted_.entries.empty()) {
        found_.failures.push_back({root,
                                   "only the libraries that were copied into it hold CUDA code. If "
                                   "one is the project's own, name it in a policy's `code` rule"});
      }
      if (own.empty()) {
        continue;
      }
      const std::string path = own.size() == 1 ? own.front()->path : root;
      for (const capability gpu : gpus_named(wanted_.entries, own.front()->toolkit)) {
        const auto is_spared = [gpu](const file_report* file) { return file->on(gpu).is_spared; };
        if (std::all_of(own.begin(), own.end(), is_spared)) {
          found_.failures.push_back(
              {path, to_string(gpu) + " is required, and no file has code for it"});
        }
      }
      for (const std::string& text : unmet_suffixes(own, wanted_.entries)) {
        found_.failures.push_back({path, text});
      }
    }
    for (const image& entry : wanted_.entries) {
      if (entry.source.gpu != entry.arch.gpu) {
        found_.warnings.push_back({"", "--require has " + to_string(entry) +
                                           ", but a file does not record what a cubin was "
                                           "compiled from"});
      }
    }
  }

 private:
  static std::vector<capability> requested_by(const targets& owners) {
    std::set<capability> gpus;
    for (const planned_target* target : owners) {
      gpus.insert(target->requested.begin(), target->requested.end());
    }
    return {gpus.begin(), gpus.end()};
  }

  void check_parts(const holding& held, const planned_target& target) {
    for (const planned_modules& planned : target.modules) {
      const std::size_t count = held.count(planned);
      if (count >= planned.count) {
        continue;
      }
      std::vector<capability> served;
      for (const capability gpu : target.requested) {
        if (loaded_image(planned.intended, gpu)) {
          served.push_back(gpu);
        }
      }
      // With less than a part missing, a linker may have left out an archive's unused member.
      (held.lacks_a_part_of(planned) ? found_.failures : found_.warnings)
          .push_back({held.path(), "target " + util::in_quotes(target.name) + " lacks code of " +
                                       util::join(planned.parts, count == 0 ? " and " : " or ") +
                                       (served.empty() ? "" : " for " + names_of(served)) +
                                       ": the plan has " + util::counted(planned.count, "module") +
                                       " with " + to_string(planned.images) + ", and " +
                                       std::to_string(count) + (count == 1 ? " is" : " are") +
                                       " there"});
    }
  }

  // Empty if the GPU gets what it should.
  std::string shortfall(const file_report& file, capability gpu, bool is_required,
                        const targets& owners, std::optional<util::gap_rule>& rule) const {
    const gpu_result& result = file.on(gpu);
    if (result.is_spared) {
      return {};
    }
    // A library with modules for single GPUs is normal, and chooses among them itself.
    if (file.is_dependency && result.outcome == verdict::partial) {
      return driver_shortfall(result);
    }
    const util::gap_rule gap{name_of(gpu), file.name()};
    std::size_t modules = 0;
    std::vector<std::string> kernels;
    bool left_out = false;
    for (const module_group& group : file.groups) {
      if (contains(group.gaps, gpu) && !contains(group.planned_gaps, gpu) &&
          !is_planned_gap(file, group, gpu, owners)) {
        modules += group.modules;
        left_out = left_out || contains(group.left_out_of_link, gpu);
        kernels.insert(kernels.end(), group.kernels.begin(), group.kernels.end());
      }
    }
    binary::put_helpers_last(kernels);
    const std::string cause = left_out ? ": the device link left it out" : "";
    if (result.outcome == verdict::none && (modules > 0 || is_required)) {
      rule = gap;
      return "no code" + cause;
    }
    if (result.outcome == verdict::partial && modules > 0 && !wanted_.allow_partial) {
      rule = {gap.gpu, gap.file, kernels.empty() ? "" : start_of_name(kernels.front()) + '*'};
      return "no code in " + std::to_string(modules) + " of " +
             util::counted(file.judged_modules, "module") +
             (kernels.empty() ? "" : ", such as that of " + kernels.front()) + cause;
    }
    if (result.modules_unknown > 0) {
      return "an unknown verdict: in " + util::counted(result.modules_unknown, "module") +
             ", only an image of a kind that this smfit does not know could serve it";
    }
    // A plan's kernel that is not written for a Tegra part is simply absent there.
    if (result.modules_not_guaranteed > 0 && (owners.empty() || is_required)) {
      rule = gap;
      return "only another GPU's cubin, which is not guaranteed to run on a Tegra part";
    }
    if (wanted_.no_jit && result.loads_ptx()) {
      return "only PTX in some modules, which --no-jit rules out";
    }
    return driver_shortfall(result);
  }

  std::string driver_shortfall(const gpu_result& result) const {
    if (!wanted_.driver || result.loads.empty()) {
      return {};
    }
    const named_driver& driver = *wanted_.driver;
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

  // It has only host code, which nvcc happens to have compiled.
  bool is_beside_code(const file_report& file) const {
    return file.defines_nothing && roots_with_code_.count(file.root()) > 0;
  }

  void check_gpus(const file_report& file, std::vector<capability> gpus, const targets& owners) {
    if (is_beside_code(file)) {
      return;
    }
    const std::vector<capability> required = gpus_named(wanted_.entries, file.toolkit);
    gpus.insert(gpus.end(), required.begin(), required.end());
    for (const capability gpu : util::sorted(std::move(gpus))) {
      std::optional<util::gap_rule> rule;
      const std::string text = shortfall(file, gpu, contains(required, gpu), owners, rule);
      if (!text.empty()) {
        found_.failures.push_back(
            {file.path, to_string(gpu) + " is required, and has " + text, rule});
      }
    }
    const bool partial_will_do = wanted_.allow_partial || !owners.empty() || file.is_dependency;
    for (const std::string& text : unmet_ptx(file, wanted_.entries, partial_will_do)) {
      found_.failures.push_back(
          {file.path, text, util::gap_rule{name_of(later_gpus), file.name()}});
    }
  }

  results& found_;
  const requirements& wanted_;
  std::set<std::string> roots_with_code_;
};

}  // namespace

void check(results& found, const requirements& wanted) {
  checker checks(found, wanted);
  if (wanted.plan) {
    checks.check_against(*wanted.plan);
  } else {
    checks.check_without_plan();
  }
  checks.check_together();
  for (const finding& each : found.unchecked) {
    (wanted.any() ? found.failures : found.warnings)
        .push_back({each.path, "unchecked: " + each.message});
  }
  if (wanted.strict) {
    found.failures.insert(found.failures.end(), found.warnings.begin(), found.warnings.end());
    found.warnings.clear();
  }
}

}  // namespace smfit::check
