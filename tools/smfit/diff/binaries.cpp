#include "diff/binaries.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "check/policy/rule_finder.hpp"
#include "diff/kernels.hpp"
#include "diff/matching.hpp"
#include "formats/binary/demangle.hpp"
#include "util/paths.hpp"
#include "util/ranges.hpp"

namespace smfit::diff {
namespace {

using check::gpu_result;
using check::shipped_file;
using policy::rule;

struct library {
  // The file is null on the side that lacks it.
  const shipped_file* file = nullptr;
  bool is_dependency = false;
  std::deque<kernel_copy> copies = {};
  kernel_index kernels = {};
  // These are the rules of the policy that name each copy.
  std::unordered_map<const kernel_copy*, std::vector<const rule*>> rules = {};
};

using library_pair = std::array<library, 2>;

check::shipment read_whole(const std::string& path, const std::vector<capability>& gpus,
                           const packages::progress_listener& progress) {
  check::shipment shipped = check::read_shipment(
      {path}, {binary::unpacker(), check::depth::kernels, gpus, false, true, progress});
  for (const std::vector<util::finding>* problems : {&shipped.errors, &shipped.unchecked}) {
    if (!problems->empty()) {
      throw util::error(problems->front().path + ": " + problems->front().message);
    }
  }
  return shipped;
}

// libops-1a2b3c4d.so.2, as auditwheel names it, and libops.so.1 are both libops.
std::string stem_of(const shipped_file* file) {
  const std::string name = util::file_name(file->where.name());
  const std::size_t hash_size = packages::hash_in_name(name).size();
  return name.substr(0, name.find('.') - (hash_size > 0 ? hash_size + 1 : 0));
}

// Files are paired by name, then by stem, and last as the only one that is left on each side.
std::deque<library_pair> paired(const check::shipment& before, const check::shipment& after) {
  const auto address_of = [](const shipped_file& file) { return &file; };
  const auto files = pair_up<const shipped_file*>(
      {util::transformed(before.files, address_of), util::transformed(after.files, address_of)},
      {[](const shipped_file* file) { return file->where.name(); }, stem_of,
       [](const shipped_file*) { return ""; }});
  std::deque<library_pair> pairs;
  for (const auto& [old_file, new_file] : files) {
    pairs.push_back({library{old_file.empty() ? nullptr : old_file[0]},
                     library{new_file.empty() ? nullptr : new_file[0]}});
  }
  return pairs;
}

// With fewer copies and no more that lack the GPU, a template has only moved into fewer modules.
bool is_loss(const tally& was, const tally& is) {
  if (was.with_code == 0) {
    return was.may_run() && !is.may_run();
  }
  return is.with_code == 0 || (is.with_code < was.with_code && is.lacking() > was.lacking());
}

// A fate is what has become of one kernel on one GPU.
struct fate {
  enum class kind : unsigned char { kept, changed, gone, stays_without_code };

  kind what;
  // These are the images that it loaded, and that it or its successor loads.
  std::optional<image> before = {};
  std::optional<image> after = {};
};

class comparison {
 public:
  comparison(const check::shipment& before, const check::shipment& after,
             const policy::policy& rules, binary_difference& difference)
      : pairs_(paired(before, after)), finder_(rules), difference_(difference) {
    const auto is_own = [](const shipped_file& file) {
      return !file.is_bundled() && !file.table.defines_nothing();
    };
    const bool has_own_code = util::any_of(before.files, is_own);
    for (library_pair& pair : pairs_) {
      read_pair(pair, has_own_code);
    }
    for (const library_pair& pair : pairs_) {
      for (const kernel_copy& copy : pair[1].copies) {
        if (!pair[1].is_dependency && pair[0].kernels.same_name(copy.names).all().empty()) {
          arrivals_.add(copy);
        }
      }
    }
  }

  void compare() {
    for (const library_pair& pair : pairs_) {
      compare(pair, difference_.files.emplace_back());
    }
  }

  bool has_matched(const rule& each) const { return finder_.has_matched(each); }

 private:
  // A bundled library is the project's own if a `code` rule names it, or if no other has code.
  void read_pair(library_pair& pair, bool has_own_code) {
    bool is_dependency = has_own_code;
    for (library& side : pair) {
      if (side.file == nullptr) {
        continue;
      }
      const std::vector<const rule*>& file_rules = finder_.of_file(side.file->where.name());
      const auto is_code = [](const rule* each) { return each->what == rule::kind::code; };
      is_dependency =
          is_dependency && side.file->is_bundled() && util::none_of(file_rules, is_code);
      side.copies = copies_in(*side.file);
      for (const kernel_copy& copy : side.copies) {
        side.kernels.add(copy);
        side.rules[&copy] = finder_.of_kernel(*copy.place.module, copy.place.kernel->symbol);
      }
    }
    for (const std::size_t side : {0, 1}) {
      pair[side].is_dependency = is_dependency;
      for (std::size_t at = 0; at < pair[side].copies.size() && !is_dependency; ++at) {
        package_[side].add(pair[side].copies[at]);
      }
    }
  }

  fate fate_in_place(const kernel_copy& old, const tally& was, const tally& is,
                     capability gpu) const {
    const binary::kernel_names& names = old.names;
    const bool has_moved = package_[1].same_kernel(names).on(gpu).with_code >=
                           package_[0].same_kernel(names).on(gpu).with_code;
    if (is_loss(was, is) && is.lacking() > was.lacking()) {
      return {fate::kind::stays_without_code};
    }
    // Two files' local kernels may have one name, and so may specializations for the driver API.
    // The copies of a template are one kernel.
    const bool lacks_a_local_kernel =
        (names.bare == names.instance || old.place.set->is_embedded) &&
        is.with_code < was.with_code && !has_moved;
    if ((is_loss(was, is) && !has_moved) ||
        (lacks_a_local_kernel && is.specialized_with_code < was.specialized_with_code)) {
      return {fate::kind::gone};
    }
    return {lacks_a_local_kernel ? fate::kind::changed : fate::kind::kept, was.worst, is.worst};
  }

  // The kernel is no longer in its file. Another file may have it, or it has a successor.
  fate fate_elsewhere(const kernel_copy& old, const tally& was, const library& after,
                      const kernel_index& newcomers, capability gpu) const {
    const binary::kernel_names& names = old.names;
    const copies& all_before = package_[0].same_kernel(names);
    const copies& all_after = package_[1].same_kernel(names);
    const bool is_pooled = old.file->is_bare && !all_after.all().empty();
    const bool has_moved = all_after.all().size() >= all_before.all().size();
    if (is_pooled || has_moved) {
      const tally all_was = all_before.on(gpu);
      const tally all_is = all_after.on(gpu);
      if (is_loss(all_was, all_is) || (all_is.without_code > 0 && all_is.lead < all_was.lead)) {
        return {has_moved ? fate::kind::stays_without_code : fate::kind::gone};
      }
      return {has_moved ? fate::kind::kept : fate::kind::changed, all_was.worst, all_is.worst};
    }
    // The nearest relatives are its successors: new kernels before those that were there already,
    // and those of its template arguments before the others of its name.
    const copies* relatives[] = {&newcomers.same_instance(names), &arrivals_.same_instance(names),
                                 &newcomers.same_name(names), &after.kernels.same_name(names),
                                 &arrivals_.same_name(names)};
    for (const copies* successors : relatives) {
      const tally is = successors->on(gpu);
      const bool has_its_arguments = successors == relatives[0] || successors == relatives[1];
      // A GPU's own kernel is not replaced by one for all GPUs, unless it has become that one.
      const bool needs_its_like = was.specialized_with_code == was.with_code && was.with_code > 0;
      if (needs_its_like && !has_its_arguments ? is.specialized_with_code > 0
                                               : is.may_run() && !is_loss(was, is)) {
        return {fate::kind::changed, was.worst, needs_its_like ? is.best : is.worst};
      }
      if (!successors->all().empty() && (has_its_arguments || !needs_its_like)) {
        break;
      }
    }
    return {fate::kind::gone};
  }

  // A rule must name each copy that had code and is gone, or else each copy that lacks code now.
  bool accepts(const library_pair& pair, const binary::kernel_names& names, bool is_gone,
               capability gpu) const {
    const auto names_each = [&](const library& side, bool with_code) {
      std::size_t named = 0;
      for (const kernel_copy* copy : side.kernels.same_kernel(names).all()) {
        const std::vector<const rule*>& naming = side.rules.at(copy);
        const auto accepts_it = [&](const rule* each) {
          return each->accepts_loss(gpu) || (is_gone && each->what == rule::kind::gone);
        };
        const check::verdict outcome = copy->on(gpu).outcome;
        if (with_code ? outcome <= check::verdict::not_guaranteed : outcome > check::verdict::jit) {
          if (util::none_of(naming, accepts_it)) {
            return false;
          }
          ++named;
        }
      }
      return named > 0;
    };
    return names_each(pair[0], true) || (!is_gone && names_each(pair[1], false));
  }

  void add(change_kind kind, const kernel_copy& copy, const fate& images = {}) {
    kernel_change& change = changes_.try_emplace(kind, kernel_change{kind}).first->second;
    ++change.count;
    if (!copy.place.kernel->symbol.empty()) {
      change.kernels.push_back(copy.label);
    }
    if (kind == change_kind::other_image && (!change.from || change.from < images.before)) {
      change.from = images.before;
      change.to = images.after;
    }
  }

  void add_loss(const library_pair& pair, const kernel_copy& old, bool is_gone, capability gpu) {
    const bool is_accepted = accepts(pair, old.names, is_gone, gpu);
    add(is_accepted ? change_kind::accepted : change_kind::lost, old);
    if (!is_accepted) {
      difference_.lost.push_back(gpu);
    }
    if (!is_accepted && is_gone) {
      const bool name_lives_on = !pair[1].kernels.same_name(old.names).all().empty();
      const std::string name = old.file->where.name();
      gone_rules_.insert(
          "gone in " + policy::as_word(old.file->is_bare ? name : policy::lasting_pattern(name)) +
          ' ' + policy::kernel_words(name_lives_on ? old.names.full : old.names.bare));
    }
  }

  void add_other_image(const kernel_copy& old, const fate& became, capability gpu) {
    if (!became.before || !became.after || became.before == became.after) {
      return;
    }
    const image& was = *became.before;
    const image& is = *became.after;
    const bool is_ptx = is.kind == image_kind::ptx;
    add(was.kind == is.kind ? change_kind::other_image
        : is_ptx            ? change_kind::to_ptx
                            : change_kind::to_cubin,
        old, became);
    if ((is_ptx && was.kind != is.kind) || renumbered(is.arch) < renumbered(was.arch)) {
      difference_.downgraded.push_back(gpu);
    }
  }

  void add_fates(const library_pair& pair, const kernel_index& newcomers, capability gpu,
                 std::set<const kernel_copy*>& changed) {
    for (const auto& [name, old_copies] : pair[0].kernels.kernels()) {
      const kernel_copy& old = *old_copies.all().front();
      const copies& new_copies = pair[1].kernels.same_kernel(old.names);
      const tally was = old_copies.on(gpu);
      const bool stays = !new_copies.all().empty();
      if (!was.may_run()) {
        continue;
      }
      const fate became = stays ? fate_in_place(old, was, new_copies.on(gpu), gpu)
                                : fate_elsewhere(old, was, pair[1], newcomers, gpu);
      // A dependency may drop kernels of its own, and no caller misses CUB's helper.
      const bool may_go = pair[0].is_dependency || binary::is_helper_kernel(name);
      if (may_go && (!stays || became.what != fate::kind::stays_without_code)) {
        continue;
      }
      if (became.what >= fate::kind::gone) {
        add_loss(pair, old, became.what == fate::kind::gone, gpu);
      } else if (became.what == fate::kind::changed) {
        changed.insert(&old);
      }
      add_other_image(old, became, gpu);
    }
  }

  void add_gains(const library_pair& pair, capability gpu) {
    for (const auto& [name, new_copies] : pair[1].kernels.kernels()) {
      const binary::kernel_names& names = new_copies.all().front()->names;
      const copies& earlier = package_[0].same_kernel(names);
      const tally was =
          (earlier.all().empty() ? pair[0].kernels.same_name(names) : earlier).on(gpu);
      if (!pair[1].is_dependency && was.with_code == 0 && is_loss(new_copies.on(gpu), was)) {
        add(change_kind::gained, *new_copies.all().front());
      }
    }
  }

  void add_changes_of_the_file(const library_pair& pair, const gpu_result& was,
                               const gpu_result& is) {
    // A dependency that is gone as a whole is no longer needed.
    if (pair[0].is_dependency && pair[1].file != nullptr && !was.loads.empty() &&
        is.loads.empty() && changes_.empty()) {
      const bool is_accepted = finder_.accepts_loss(pair[0].file->where.name(), was.gpu);
      const change_kind kind = is_accepted ? change_kind::accepted : change_kind::lost;
      changes_.emplace(kind, kernel_change{kind, 1});
      difference_.lost.insert(difference_.lost.end(), is_accepted ? 0 : 1, was.gpu);
    }
    if (was.driver && is.driver && !(was.driver->cuda == is.driver->cuda)) {
      const change_kind kind = was.driver->cuda < is.driver->cuda ? change_kind::newer_driver
                                                                  : change_kind::older_driver;
      changes_.emplace(kind, kernel_change{kind});
    }
  }

  void compare(const library_pair& pair, library_difference& file) {
    // A file that is not there, or defines nothing, has an empty report.
    check::file_report reports[2] = {};
    for (const std::size_t side : {0, 1}) {
      if (const shipped_file* present = pair[side].file) {
        (side == 0 ? file.before : file.after) = present->where.path;
        for (const check::image_total& total : present->images) {
          (side == 0 ? file.bytes_before : file.bytes_after) += total.bytes;
        }
        reports[side] =
            present->table.defines_nothing() ? reports[side] : check::make_report({present});
      }
    }
    kernel_index newcomers;
    for (const kernel_copy& copy : pair[1].copies) {
      if (pair[0].kernels.same_kernel(copy.names).all().empty()) {
        newcomers.add(copy);
      }
    }
    std::set<const kernel_copy*> changed;
    const shipped_file& either = *pair[pair[0].file != nullptr ? 0 : 1].file;
    for (const capability gpu : difference_.only_gpus.value_or(either.table.gpus())) {
      gpu_difference on_gpu{reports[0].on(gpu), reports[1].on(gpu), {}};
      add_fates(pair, newcomers, gpu, changed);
      add_gains(pair, gpu);
      add_changes_of_the_file(pair, on_gpu.before, on_gpu.after);
      for (auto& [kind, change] : std::exchange(changes_, {})) {
        std::sort(change.kernels.begin(), change.kernels.end());
        binary::put_helpers_last(change.kernels);
        on_gpu.changes.push_back(std::move(change));
      }
      if (!on_gpu.changes.empty()) {
        file.gpus.push_back(std::move(on_gpu));
      }
    }
    file.changed = util::transformed(changed, &kernel_copy::label);
    std::sort(file.changed.begin(), file.changed.end());
    if (pair[0].file != nullptr && pair[1].file != nullptr) {
      file.grown = growth_between(pair[0].file->sizes, pair[1].file->sizes);
    }
    difference_.lost = util::sorted(std::move(difference_.lost));
    difference_.downgraded = util::sorted(std::move(difference_.downgraded));
    util::append(difference_.gone_rules, std::exchange(gone_rules_, {}));
  }

  static std::vector<kernel_growth> growth_between(const binary::kernel_sizes& before,
                                                   const binary::kernel_sizes& after) {
    constexpr std::size_t most_kernels = 10;
    std::vector<kernel_growth> grown;
    for (const auto& [name, size] : after.by_name()) {
      const auto old = before.by_name().find(name);
      const std::uint64_t bytes = old == before.by_name().end() ? 0 : old->second.largest;
      if (size.largest > bytes) {
        grown.push_back({name, bytes, size.largest});
      }
    }
    std::sort(grown.begin(), grown.end(),
              [](const kernel_growth& left, const kernel_growth& right) {
                return std::pair(right.after - right.before, std::string_view(left.name)) <
                       std::pair(left.after - left.before, std::string_view(right.name));
              });
    grown.resize(std::min(grown.size(), most_kernels));
    for (kernel_growth& kernel : grown) {
      kernel.name = binary::demangle(kernel.name);
    }
    return grown;
  }

  std::deque<library_pair> pairs_;
  policy::rule_finder finder_;
  binary_difference& difference_;
  // These are the project's own kernels in all files, before and after.
  kernel_index package_[2];
  // These kernels have a name that their file did not have before.
  kernel_index arrivals_;
  // The changes are those of the present GPU, and the rules those of the present file.
  std::map<change_kind, kernel_change> changes_;
  std::set<std::string> gone_rules_;
};

}  // namespace

binary_difference compare_binaries(const std::string& before, const std::string& after,
                                   const std::optional<std::vector<capability>>& only_gpus,
                                   const policy::policy& rules,
                                   const packages::progress_listener& progress) {
  std::vector<capability> gpus = only_gpus.value_or(std::vector<capability>());
  const check::shipment old_files = read_whole(before, gpus, progress);
  // A file may be for a GPU that smfit does not know.
  for (const shipped_file& file : old_files.files) {
    for (const check::image_total& total : file.images) {
      gpus.push_back(total.code.arch.gpu);
    }
  }
  const check::shipment new_files = read_whole(after, util::sorted(std::move(gpus)), progress);
  binary_difference difference;
  difference.only_gpus = only_gpus;
  comparison kernels(old_files, new_files, rules, difference);
  kernels.compare();
  for (const rule& each : rules.rules) {
    if ((each.what == rule::kind::gap || each.what == rule::kind::gone) &&
        !kernels.has_matched(each)) {
      const util::finding warning = rules.about(each, "the rule matches nothing");
      difference.warnings.push_back(warning.path + ": " + warning.message);
    }
  }
  return difference;
}

}  // namespace smfit::diff
