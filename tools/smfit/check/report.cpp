#include "check/report.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "check/carried_plans.hpp"
#include "formats/binary/demangle.hpp"
#include "formats/binary/names.hpp"
#include "formats/binary/stand_ins.hpp"
#include "util/sorted.hpp"
#include "util/text.hpp"

namespace smfit::check {
namespace {

// The oldest that CUDA 12 builds for.
constexpr capability oldest_usual_gpu{5, 0};

// Kernels are named from a sample, so that a library of thousands of modules stays quick and its
// report short. The groups of a file share these.
constexpr std::size_t sampled_kernels = 60;
constexpr std::uint64_t sampled_bytes = std::uint64_t{2} << 20;

std::vector<image_total> image_totals(const binary::built_file& file) {
  std::map<std::tuple<bool, image, bool>, std::pair<image_total, const cuda_module*>> totals;
  for (const cuda_module& module : file.modules) {
    const bool relocatable = module.role == binary::module_role::relocatable;
    for (const stored_image& stored : module.images) {
      auto& [total, last_module] = totals[{relocatable, stored.code, stored.is_tile_ir}];
      total = {stored.code, relocatable, stored.is_tile_ir,
               total.modules + (last_module != &module ? 1 : 0),
               total.bytes + stored.stored_size()};
      last_module = &module;
    }
  }
  std::vector<image_total> all;
  all.reserve(totals.size());
  for (const auto& entry : totals) {
    all.push_back(entry.second.first);
  }
  return all;
}

std::vector<capability> gpus_to_judge(const std::vector<image_total>& images,
                                      std::vector<capability> gpus) {
  for (const capability gpu : known_gpus()) {
    if (gpu >= oldest_usual_gpu) {
      gpus.push_back(gpu);
    }
  }
  for (const image_total& total : images) {
    gpus.push_back(total.code.arch.gpu);
  }
  gpus.push_back(later_gpus);
  return util::sorted(std::move(gpus));
}

void count(gpu_result& result, const module_fit& fit, std::size_t modules) {
  if (fit.loaded) {
    const auto place = std::lower_bound(result.loads.begin(), result.loads.end(), *fit.loaded);
    if (place == result.loads.end() || *place != *fit.loaded) {
      result.loads.insert(place, *fit.loaded);
    }
  } else if (fit.outcome == verdict::unknown) {
    result.modules_unknown += modules;
  } else {
    const bool none = fit.outcome == verdict::none;
    (none ? result.modules_without_code : result.modules_not_guaranteed) += modules;
  }
}

// They go to <package>.libs/. With no package to go beside, and in an old auditwheel's .libs/,
// which libtool has too, only the hash in the name tells.
bool is_bundled(const std::string& name) {
  const std::size_t folder = name.find(".libs/");
  if (folder != std::string::npos && folder > 0 && name[folder - 1] != '/') {
    return true;
  }
  const std::size_t dash = name.rfind('-', name.find('.', name.rfind('/') + 1));
  const std::size_t end = name.find_first_not_of("0123456789abcdef", dash + 1);
  const std::size_t digits =
      dash == std::string::npos || end == std::string::npos ? 0 : end - dash - 1;
  return folder != std::string::npos ? digits == 8 : digits == 32 && name.substr(end) == ".dll";
}

struct by_fate {
  static auto key(const module_group& group) {
    return std::tie(group.images, group.asked_for, group.gaps, group.left_out_of_link,
                    group.not_guaranteed, group.has_tile_code, group.is_empty, group.is_embedded);
  }
  bool operator()(const module_group& a, const module_group& b) const { return key(a) < key(b); }
};

class reporter {
 public:
  reporter(file_report& report, const binary::built_file& file, const report_settings& settings)
      : report_(report), file_(file), settings_(settings), judge_(file, settings.images) {}

  void run() {
    std::vector<std::size_t> judged;
    for (std::size_t module = 0; module < file_.modules.size(); ++module) {
      if (judge_.stands_for_itself(module)) {
        judged.push_back(module);
      }
    }
    report_.defines_nothing = std::all_of(judged.begin(), judged.end(), [this](std::size_t module) {
      return judge_.is_empty(module);
    });
    if (settings_.uses_carried_plans && !file_.plans.empty()) {
      read_plans(judged);
    }
    std::map<std::tuple<std::vector<image>, std::vector<image>, bool, bool, bool>,
             std::vector<std::size_t>>
        alike;
    for (const std::size_t module : judged) {
      const cuda_module& own = file_.modules[module];
      if (!report_.defines_nothing && judge_.is_empty(module)) {
        // It has no launch, so it says nothing about any GPU.
        groups_[group_of(module)].push_back(module);
      } else if (judge_.link_of(module)) {
        add({module});
      } else {
        alike[{judge_.codes(module), binary::codes_asked_for(own), own.has_tile_code,
               own.unknown_entries > 0, own.is_embedded}]
            .push_back(module);
      }
    }
    for (const auto& entry : alike) {
      add(entry.second);
    }
    for (const auto& [group, members] : groups_) {
      report_.groups.emplace_back(group).modules = members.size();
    }
    for (gpu_result& result : report_.gpus) {
      result.outcome = result.verdict_by_modules();
    }
    auto members = groups_.begin();
    for (module_group& group : report_.groups) {
      const auto is_loss = [&](capability gpu) {
        return !contains(group.planned_gaps, gpu) && (report_.on(gpu).outcome == verdict::partial ||
                                                      contains(group.left_out_of_link, gpu));
      };
      if (std::any_of(group.gaps.begin(), group.gaps.end(), is_loss)) {
        name_kernels(group, members->second);
      }
      if (settings_.lists_members) {
        list_members(group, members->second);
      }
      ++members;
    }
    add_notes();
  }

 private:
  std::vector<image> asked_for(std::size_t module) const {
    return plan_file::matching_form(binary::codes_asked_for(file_.modules[module]));
  }

  module_group group_of(std::size_t module) {
    module_group group;
    group.images = judge_.codes(module);
    group.asked_for = asked_for(module);
    group.has_tile_code = file_.modules[module].has_tile_code;
    group.is_embedded = file_.modules[module].is_embedded;
    group.is_empty = judge_.is_empty(module);
    return group;
  }

  // They all fit as the first does.
  void add(const std::vector<std::size_t>& modules) {
    const std::size_t first = modules.front();
    report_.judged_modules += modules.size();
    module_needs needs;
    for (const std::size_t module : modules) {
      needs.add(file_.modules[module]);
    }
    if (const std::optional<std::size_t> link = judge_.link_of(first)) {
      needs.add(file_.modules[*link]);
    }
    module_group group = group_of(first);
    for (gpu_result& result : report_.gpus) {
      const module_fit fit = judge_.fit(first, result.gpu);
      const bool is_meant = fit.outcome == verdict::cubin || fit.outcome == verdict::unknown ||
                            !is_planned_gap(group, result.gpu);
      if (is_meant) {
        count(result, fit, modules.size());
      } else {
        group.planned_gaps.push_back(result.gpu);
        result.modules_not_meant += modules.size();
      }
      if (is_meant && fit.loaded && report_.toolkit) {
        const version toolkit = *report_.toolkit;
        driver_need need = result.driver.value_or(needs.always);
        need.raise_to({{toolkit.major, 0}, driver_need::cause::toolkit, toolkit});
        need.raise_to(needs.always);
        need.raise_to(fit.outcome == verdict::jit ? needs.to_compile : need);
        result.driver = need;
      }
      if (fit.outcome == verdict::none || fit.outcome == verdict::not_guaranteed) {
        (fit.outcome == verdict::none ? group.gaps : group.not_guaranteed).push_back(result.gpu);
      }
      if (fit.left_out_of_link) {
        group.left_out_of_link.push_back(result.gpu);
      }
    }
    auto& members = groups_[group];
    members.insert(members.end(), modules.begin(), modules.end());
  }

  void read_plans(const std::vector<std::size_t>& judged) {
    for (const std::size_t module : judged) {
      const cuda_module& own = file_.modules[module];
      present_[own.has_tile_code ? 1 : 0][asked_for(module)] += own.is_embedded ? 0 : 1;
    }
    report_.planned_targets = plans_.emplace(file_.plans, present_[0], report_.notes).names();
  }

  // Modules with the same images cannot be told apart, so one too many leaves the gap open for all.
  bool is_planned_gap(const module_group& group, capability gpu) {
    return plans_ && !group.is_embedded &&
           plans_->gaps(group.asked_for, group.has_tile_code, gpu) >=
               present_[group.has_tile_code ? 1 : 0][group.asked_for];
  }

  std::vector<std::string> kernels_of(const stored_image& stored) {
    try {
      return settings_.images.symbols(stored).kernels;
    } catch (const binary::missing_tool& problem) {
      report_.missing_tool = problem.what();
    } catch (const binary::unreadable& problem) {
      report_.damage = problem.what();
    }
    return {};
  }

  void list_members(module_group& group, const std::vector<std::size_t>& members) {
    for (const std::size_t module : members) {
      const stored_image* stored = binary::unpacker::cheapest(file_.modules[module]);
      group.members.push_back(stored != nullptr ? kernels_of(*stored) : std::vector<std::string>());
    }
  }

  void name_kernels(module_group& group, const std::vector<std::size_t>& members) {
    std::multimap<std::uint64_t, const stored_image*> by_size;
    for (const std::size_t module : members) {
      if (const stored_image* stored = binary::unpacker::cheapest(file_.modules[module])) {
        by_size.emplace(stored->unpacked_size, stored);
      }
    }
    const bool all = settings_.all_kernels;
    const auto sample_kernels = std::clamp<std::size_t>(sampled_kernels / groups_.size(), 3, 10);
    const std::uint64_t sample_bytes = sampled_bytes / groups_.size();
    // By place in their module, so that a sample has the first kernel of each.
    std::multimap<std::size_t, std::string> found;
    std::uint64_t spent = 0;
    std::size_t opened = 0;
    for (const auto& [size, stored] : by_size) {
      spent += stored->packed == binary::packing::none ? 0 : size;
      if (!all && (opened == sample_kernels || (!found.empty() && spent > sample_bytes))) {
        break;
      }
      ++opened;
      std::size_t place = 0;
      for (std::string& name : kernels_of(*stored)) {
        const std::size_t rank = binary::is_helper_kernel(name) ? SIZE_MAX : place++;
        found.emplace(rank, std::move(name));
      }
    }
    group.has_more_kernels = opened < members.size();
    std::set<std::string> names;
    for (const auto& entry : found) {
      if (!all && names.size() == sample_kernels) {
        group.has_more_kernels = true;
        break;
      }
      names.insert(binary::demangle(entry.second));
    }
    group.kernels.assign(names.begin(), names.end());
    binary::put_helpers_last(group.kernels);
  }

  void add_notes() {
    std::size_t& unlinked = report_.unlinked_modules;
    std::size_t unknown = 0;
    std::size_t embedded = 0;
    for (const cuda_module& module : file_.modules) {
      unlinked += module.role == binary::module_role::relocatable && !module.in_device_link ? 1 : 0;
      unknown += module.unknown_entries;
      embedded += module.is_embedded ? 1 : 0;
    }
    if (embedded > 0) {
      report_.notes.push_back("Its data holds " + util::counted(embedded, "module") +
                              " for the driver API.");
    }
    if (file_.has_amd_code) {
      report_.notes.emplace_back("It also holds AMD code, which is not judged.");
    }
    if (report_.defines_nothing) {
      report_.notes.emplace_back("It defines no kernel.");
    }
    if (unlinked > 0) {
      report_.notes.push_back("A device link is still to come for " +
                              util::counted(unlinked, "relocatable module") +
                              ", and decides what runs.");
    }
    if (unknown > 0) {
      report_.notes.push_back("It has " + util::counted(unknown, "image") +
                              " of a kind that this smfit does not know.");
    }
    if (!report_.planned_targets.empty()) {
      report_.notes.push_back("It carries the plan of " +
                              util::join(report_.planned_targets, ", ") +
                              ". The gaps that the plan intends do not count.");
    }
  }

  file_report& report_;
  const binary::built_file& file_;
  const report_settings& settings_;
  judge judge_;
  // Without and with tile code.
  module_counts present_[2];
  std::optional<carried_plans> plans_;
  std::map<module_group, std::vector<std::size_t>, by_fate> groups_;
};

}  // namespace

bool gpu_result::loads_ptx() const {
  const auto is_ptx = [](const image& code) { return code.kind == image_kind::ptx; };
  return std::any_of(loads.begin(), loads.end(), is_ptx);
}

const gpu_result& file_report::on(capability gpu) const {
  return *std::partition_point(gpus.begin(), gpus.end(),
                               [gpu](const gpu_result& result) { return result.gpu < gpu; });
}

gpu_result& file_report::on(capability gpu) {
  return gpus[static_cast<std::size_t>(&std::as_const(*this).on(gpu) - gpus.data())];
}

verdict gpu_result::verdict_by_modules() const {
  const bool doubtful = modules_not_guaranteed > 0;
  const bool has_code = doubtful || !loads.empty();
  if (has_code && modules_without_code > 0) {
    return verdict::partial;
  }
  if (modules_unknown > 0) {
    return verdict::unknown;
  }
  if (doubtful || !has_code) {
    return doubtful ? verdict::not_guaranteed : verdict::none;
  }
  return loads_ptx() ? verdict::jit : verdict::cubin;
}

std::string name_below(const std::string& path, std::size_t root_length) {
  return path.substr(root_length == 0
                         ? path.rfind('/') + 1
                         : std::min(path.size(), path.find_first_not_of('/', root_length)));
}

std::string file_report::name() const { return name_below(path, root_length); }

void file_report::place(std::size_t length_of_root, bool in_package) {
  root_length = length_of_root;
  is_in_package = in_package;
  is_dependency = root_length > 0 && is_bundled(name());
}

file_report make_report(const std::string& path, const binary::built_file& file,
                        const report_settings& settings) {
  file_report report;
  report.is_bare = file.is_bare;
  report.path = path;
  report.is_target = file.is_target;
  report.modules = file.modules.size();
  report.toolkit = toolkit_of(file, settings.images, settings.needs_toolkit);
  report.images = image_totals(file);
  for (const capability gpu : gpus_to_judge(report.images, settings.gpus)) {
    report.gpus.emplace_back().gpu = gpu;
  }
  reporter(report, file, settings).run();
  return report;
}

const char* kind_of(const image& code, bool is_tile_ir) {
  constexpr const char* kinds[] = {"cubin", "PTX", "LTO"};
  return is_tile_ir ? "Tile IR" : kinds[static_cast<int>(code.kind)];
}

const char* json_kind_of(const image& code, bool is_tile_ir) {
  constexpr const char* kinds[] = {"cubin", "ptx", "lto"};
  return is_tile_ir ? "tile-ir" : kinds[static_cast<int>(code.kind)];
}

const char* name_of(verdict outcome) {
  constexpr const char* names[] = {"cubin", "jit", "not-guaranteed", "partial", "none", "unknown"};
  return names[static_cast<int>(outcome)];
}

}  // namespace smfit::check
