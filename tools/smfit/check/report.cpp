#include "check/report.hpp"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <tuple>

#include "formats/binary/demangle.hpp"
#include "formats/binary/names.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::check {
namespace {

// A state says how the kernels of one module fare on one GPU.
struct module_state {
  bool has_code = false;
  bool has_gap = false;
  bool has_meant_gap = false;
  // This is the worst verdict among the kernels that have no excuse.
  verdict worst_open = verdict::cubin;

  auto fields() const { return std::tie(has_code, has_gap, has_meant_gap, worst_open); }
  bool operator<(const module_state& other) const { return fields() < other.fields(); }
};

std::vector<module_state> states_of(const excused_file& excused, const module_set& set,
                                    const module_row& module) {
  const kernel_table& table = excused.file->table;
  std::vector<module_state> states;
  for (const capability gpu : table.gpus()) {
    module_state& state = states.emplace_back();
    const bool is_left_out = excused.by_plan.count({&set, gpu}) > 0;
    for (const kernel_row& kernel : module.kernels) {
      const launch launched = table.on(set, kernel, gpu);
      const bool is_excused = excused.is_excused({&set, &module, &kernel}, gpu);
      state.has_code = state.has_code || (launched.loaded && !is_left_out);
      state.has_gap = state.has_gap || launched.outcome == verdict::none;
      state.has_meant_gap = state.has_meant_gap || is_left_out || (is_excused && !launched.loaded);
      state.worst_open =
          is_excused ? state.worst_open : std::max(state.worst_open, launched.outcome);
    }
  }
  return states;
}

// Whether each kernel of the module fares as its set does.
bool fares_as_its_set(const excused_file& excused, const module_row& module) {
  return util::all_of(module.kernels, [&](const kernel_row& kernel) {
    const auto excuse = excused.by_policy.lower_bound({&kernel, capability()});
    return kernel.missing_on.empty() &&
           (excuse == excused.by_policy.end() || excuse->first != &kernel);
  });
}

void add_load(gpu_result& result, const image& loaded, const module_needs& needs,
              const std::optional<version>& toolkit) {
  result.loads.push_back(loaded);
  result.loads = util::sorted(std::move(result.loads));
  if (toolkit) {
    driver_need need = result.driver.value_or(needs.always);
    need.raise_to({{toolkit->major, 0}, driver_need::cause::toolkit, *toolkit});
    need.raise_to(needs.always);
    need.raise_to(loaded.kind == image_kind::ptx ? needs.to_compile : need);
    result.driver = need;
  }
}

void add_group(file_report& report, module_group group, const std::vector<module_state>& states) {
  const shipped_file& file = *report.file;
  const std::size_t count = group.modules.size();
  report.judged_modules += count;
  module_needs needs;
  for (const module_row* module : group.modules) {
    needs.raise_to(file.needs[module->index]);
    needs.raise_to(file.needs[module->link.value_or(module->index)]);
  }
  for (std::size_t column = 0; column < states.size(); ++column) {
    const module_state& state = states[column];
    const launch& of_set = group.set->launches[column];
    gpu_result& result = report.gpus[column];
    if (state.has_code && of_set.loaded) {
      add_load(result, *of_set.loaded, needs, file.toolkit);
    }
    const bool is_meant = state.has_meant_gap && state.worst_open <= verdict::jit;
    result.modules_not_meant += is_meant ? count : 0;
    result.modules_with_only_ptx += state.worst_open == verdict::jit ? count : 0;
    result.modules_not_guaranteed += state.worst_open == verdict::not_guaranteed ? count : 0;
    result.modules_without_code += state.worst_open == verdict::none ? count : 0;
    result.modules_unknown += state.worst_open == verdict::unknown ? count : 0;
    const auto add_gpu_if = [&result](bool holds, std::vector<capability>& gpus) {
      gpus.insert(gpus.end(), holds ? 1 : 0, result.gpu);
    };
    add_gpu_if(state.has_gap, group.gaps);
    add_gpu_if(of_set.lack == lack_of_code::left_out_of_link, group.left_out_of_link);
    add_gpu_if(is_meant, group.meant_gaps);
    add_gpu_if(state.worst_open == verdict::none, group.behind_in_code);
    add_gpu_if(state.worst_open == verdict::jit, group.behind_in_cubins);
  }
  report.groups.push_back(std::move(group));
}

void add_set(file_report& report, const module_set& set) {
  std::map<std::vector<module_state>, std::vector<const module_row*>> by_states;
  std::vector<const module_row*>* usual = nullptr;
  for (const module_row& module : set.modules) {
    const bool is_usual = fares_as_its_set(report, module);
    auto& alike = is_usual && usual != nullptr ? *usual : by_states[states_of(report, set, module)];
    usual = is_usual ? &alike : usual;
    alike.push_back(&module);
  }
  for (auto& [states, modules] : by_states) {
    if (set.is_empty) {
      report.groups.push_back({&set, std::move(modules)});
    } else {
      add_group(report, {&set, std::move(modules)}, states);
    }
  }
}

verdict verdict_of(const gpu_result& result) {
  const bool is_doubtful = result.modules_not_guaranteed > 0;
  const bool has_code = is_doubtful || !result.loads.empty();
  if (has_code && result.modules_without_code > 0) {
    return verdict::partial;
  }
  if (result.modules_unknown > 0) {
    return verdict::unknown;
  }
  if (is_doubtful || !has_code) {
    return is_doubtful ? verdict::not_guaranteed : verdict::none;
  }
  return result.loads_ptx() ? verdict::jit : verdict::cubin;
}

// Where all modules fare alike on a GPU, the verdict says all there is.
void keep_gpus_where_behind(module_group& group, const file_report& report) {
  util::erase_if(group.behind_in_code, [&](capability gpu) {
    return report.on(gpu).outcome != verdict::partial &&
           !util::contains(group.left_out_of_link, gpu);
  });
  util::erase_if(group.behind_in_cubins, [&](capability gpu) {
    const gpu_result result = report.on(gpu);
    return result.outcome != verdict::jit || !has_kind(result.loads, image_kind::cubin);
  });
}

// Returns how many kernels of a group are named, unless all are asked for.
std::size_t sample_size(const kernel_table& table) {
  constexpr std::size_t kernels_for_a_file = 60;
  return std::clamp<std::size_t>(kernels_for_a_file / table.sets().size(), 3, 10);
}

void name_kernels(module_group& group, const file_report& report, bool names_all) {
  const kernel_table& table = report.file->table;
  // Kernels are ranked by their place in their module, so that a sample has the first of each.
  std::multimap<std::size_t, kernel_place> ranked;
  for (const module_row* module : group.modules) {
    group.has_more_kernels = group.has_more_kernels || !module->is_read;
    std::size_t rank = 0;
    for (const kernel_row& kernel : module->kernels) {
      const kernel_place place{group.set, module, &kernel};
      const auto is_behind = [&](capability gpu) {
        return !table.on(*group.set, kernel, gpu).loaded && !report.is_excused(place, gpu);
      };
      const bool has_label = !kernel.symbol.empty() || (module->is_read && group.set->is_embedded);
      if (has_label &&
          (!group.behind_in_cubins.empty() || util::any_of(group.behind_in_code, is_behind))) {
        ranked.emplace(binary::is_helper_kernel(kernel.symbol) ? SIZE_MAX : rank++, place);
      }
    }
  }
  std::set<std::string> labels;
  for (const auto& entry : ranked) {
    if (!names_all && labels.size() == sample_size(table)) {
      group.has_more_kernels = true;
      break;
    }
    labels.insert(entry.second.label());
  }
  group.kernels.assign(labels.begin(), labels.end());
  binary::put_helpers_last(group.kernels);
}

}  // namespace

std::string kernel_place::label() const {
  if (!kernel->symbol.empty()) {
    return binary::demangle(kernel->symbol);
  }
  return set->is_embedded ? "the unnamed code at byte " + std::to_string(module->offset) : "";
}

bool excused_file::is_excused(const kernel_place& place, capability gpu) const {
  return by_plan.count({place.set, gpu}) > 0 || by_policy.count({place.kernel, gpu}) > 0;
}

void excused_file::for_each_row(
    capability gpu, const std::function<void(const kernel_place&, const launch&)>& visit) const {
  for (const module_set& set : file->table.sets()) {
    for (const module_row& module : set.modules) {
      for (std::size_t row = 0; row < module.kernels.size() && !set.is_empty; ++row) {
        visit({&set, &module, &module.kernels[row]}, file->table.on(set, module.kernels[row], gpu));
      }
    }
  }
}

std::vector<kernel_place> excused_file::open_rows(capability gpu,
                                                  const std::set<verdict>& verdicts) const {
  std::vector<kernel_place> rows;
  std::vector<kernel_place> helpers;
  std::set<const module_row*> modules;
  for_each_row(gpu, [&](const kernel_place& place, const launch& launched) {
    if (verdicts.count(launched.outcome) == 0 || is_excused(place, gpu)) {
      return;
    }
    if (binary::is_helper_kernel(place.kernel->symbol)) {
      helpers.push_back(place);
    } else {
      rows.push_back(place);
      modules.insert(place.module);
    }
  });
  std::copy_if(helpers.begin(), helpers.end(), std::back_inserter(rows),
               [&](const kernel_place& helper) { return modules.count(helper.module) == 0; });
  return rows;
}

bool gpu_result::loads_ptx() const { return has_kind(loads, image_kind::ptx); }

gpu_result file_report::on(capability gpu) const {
  const auto result = std::partition_point(
      gpus.begin(), gpus.end(), [gpu](const gpu_result& each) { return each.gpu < gpu; });
  return result != gpus.end() && result->gpu == gpu ? *result : gpu_result{gpu};
}

file_report make_report(excused_file excused, bool names_all_kernels) {
  file_report report{std::move(excused)};
  const kernel_table& table = report.file->table;
  for (const capability gpu : table.gpus()) {
    report.gpus.push_back({gpu});
  }
  for (const module_set& set : table.sets()) {
    add_set(report, set);
  }
  std::set<capability> named_by_policy;
  for (const auto& excuse : report.by_policy) {
    named_by_policy.insert(excuse.second);
  }
  for (gpu_result& result : report.gpus) {
    result.outcome = verdict_of(result);
    result.is_spared = util::contains(report.replaced_on, result.gpu) ||
                       (result.outcome == verdict::none && result.modules_without_code == 0 &&
                        named_by_policy.count(result.gpu) > 0);
  }
  for (module_group& group : report.groups) {
    keep_gpus_where_behind(group, report);
    if (!group.behind_in_code.empty() || !group.behind_in_cubins.empty()) {
      name_kernels(group, report, names_all_kernels);
    }
  }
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
