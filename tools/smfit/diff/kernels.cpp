#include "diff/kernels.hpp"

#include <algorithm>
#include <set>

#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::diff {
namespace {

const copies& find_copies(const std::unordered_map<std::string_view, copies>& by_name,
                          std::string_view name) {
  static const copies none;
  const auto entry = by_name.find(name);
  return entry != by_name.end() ? entry->second : none;
}

// CUB and Thrust move their kernels among their inner namespaces, so only the last name counts.
std::string_view family_of(const binary::kernel_names& names) {
  const std::string_view bare = names.bare;
  const bool is_cccl = starts_with(bare, "cub::") || starts_with(bare, "thrust::");
  return is_cccl ? bare.substr(bare.rfind("::")) : bare;
}

}  // namespace

tally copies::on(capability gpu) const {
  if (const auto entry = known_.find(gpu); entry != known_.end()) {
    return entry->second;
  }
  tally sum;
  std::map<std::vector<image>, std::ptrdiff_t> alike;
  std::ptrdiff_t most_with_code = 0;
  std::ptrdiff_t most_without = 0;
  for (const kernel_copy* copy : all_) {
    const check::launch launched = copy->on(gpu);
    const bool is_doubtful = launched.outcome == check::verdict::not_guaranteed;
    ++(launched.loaded ? sum.with_code : is_doubtful ? sum.not_guaranteed : sum.without_code);
    std::ptrdiff_t& most = launched.loaded || is_doubtful ? most_with_code : most_without;
    most = std::max(most, copy->file->is_bare ? ++alike[copy->place.set->images] : 0);
    if (launched.loaded) {
      sum.specialized_with_code += copy->is_specialized ? 1 : 0;
      sum.best = std::min(sum.best.value_or(*launched.loaded), *launched.loaded, loads_before);
      sum.worst = std::max(sum.worst.value_or(*launched.loaded), *launched.loaded, loads_before);
    }
  }
  sum.lead = most_without > 0 ? most_with_code - most_without : 0;
  // Most kernels have few copies, which are quicker to count again than to remember.
  constexpr std::size_t most_to_count_again = 8;
  return all_.size() > most_to_count_again ? known_[gpu] = sum : sum;
}

void kernel_index::add(const kernel_copy& copy) {
  by_full_[copy.names.full].add(copy);
  by_instance_[copy.names.instance].add(copy);
  by_bare_[family_of(copy.names)].add(copy);
}

const copies& kernel_index::same_kernel(const binary::kernel_names& names) const {
  return find_copies(by_full_, names.full);
}

const copies& kernel_index::same_instance(const binary::kernel_names& names) const {
  return find_copies(by_instance_, names.instance);
}

const copies& kernel_index::same_name(const binary::kernel_names& names) const {
  return find_copies(by_bare_, family_of(names));
}

std::deque<kernel_copy> copies_in(const check::shipped_file& file) {
  std::deque<kernel_copy> in_file;
  if (file.table.defines_nothing()) {
    return in_file;
  }
  check::excused_file{&file}.for_each_row(
      check::later_gpus, [&](const check::kernel_place& place, const check::launch&) {
        in_file.push_back({&file, place, binary::names_of_kernel(place.kernel->symbol)});
      });
  std::unordered_map<std::string_view, std::set<capability>> gpus_of_name;
  for (const kernel_copy& copy : in_file) {
    for (const capability gpu : file.table.gpus()) {
      if (copy.on(gpu).loaded) {
        gpus_of_name[copy.names.bare].insert(gpu);
      }
    }
  }
  for (kernel_copy& copy : in_file) {
    const std::string& symbol = copy.place.kernel->symbol;
    copy.label = symbol.empty() ? copy.names.full : copy.place.label();
    copy.label += starts_with(copy.names.full, "_Z") ? ' ' + symbol : "";
    const std::set<capability>& gpus = gpus_of_name[copy.names.bare];
    copy.is_specialized =
        util::any_of(gpus, [&copy](capability gpu) { return !copy.on(gpu).loaded; });
  }
  return in_file;
}

}  // namespace smfit::diff
