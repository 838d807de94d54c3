#include "diff/binaries.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "formats/binary/demangle.hpp"
#include "formats/binary/embedded.hpp"
#include "formats/binary/names.hpp"
#include "formats/packages/walker.hpp"
#include "util/sorted.hpp"

namespace smfit::diff {
namespace {

using check::gpu_result;

// libops-1a2b3c4d.so.2, as auditwheel names it, and libops.so.1 are both libops.
std::string stem_of(const std::string& name) {
  constexpr std::size_t hash_length = 8;
  std::string stem = name.substr(name.rfind('/') + 1);
  stem = stem.substr(0, stem.find('.'));
  const std::size_t dash = stem.find_last_not_of("0123456789abcdef");
  const bool has_hash =
      dash != std::string::npos && stem[dash] == '-' && stem.size() - dash - 1 == hash_length;
  return has_hash ? stem.substr(0, dash) : stem;
}

using library_pair = std::pair<const library*, const library*>;

// By name, then by stem, and last the only one that is left on each side.
std::vector<library_pair> paired(const std::vector<library>& before,
                                 const std::vector<library>& after) {
  std::vector<const library*> left[2];
  for (const auto& [side, all] : {std::pair(0, &before), {1, &after}}) {
    for (const library& each : *all) {
      left[side].push_back(&each);
    }
  }
  using naming = std::string (*)(const std::string&);
  const naming namings[] = {[](const std::string& name) { return name; }, stem_of,
                            [](const std::string&) { return std::string(); }};
  std::vector<library_pair> pairs;
  for (const naming key_of : namings) {
    std::map<std::string, std::vector<const library*>[2]> by_key;
    for (const int side : {0, 1}) {
      for (const library* each : std::exchange(left[side], {})) {
        by_key[key_of(each->name)][side].push_back(each);
      }
    }
    for (const auto& [key, sides] : by_key) {
      if (sides[0].size() == 1 && sides[1].size() == 1) {
        pairs.emplace_back(sides[0].front(), sides[1].front());
        continue;
      }
      for (const int side : {0, 1}) {
        left[side].insert(left[side].end(), sides[side].begin(), sides[side].end());
      }
    }
  }
  for (const int side : {0, 1}) {
    for (const library* each : left[side]) {
      pairs.emplace_back(side == 0 ? each : nullptr, side == 1 ? each : nullptr);
    }
  }
  return pairs;
}

gpu_result result_on(const library* file, capability gpu) {
  gpu_result nothing;
  nothing.gpu = gpu;
  return file != nullptr && !file->report.defines_nothing ? file->report.on(gpu) : nothing;
}

// Each kernel's files, on one side.
class side {
 public:
  explicit side(const std::vector<library>& files) {
    for (const library& file : files) {
      for (const auto& entry : file.kernels.kernels()) {
        holders_[entry.first].push_back(&file);
      }
    }
  }

  // Over all its files.
  const launches& on(const std::string& key, capability gpu) {
    const auto [entry, is_new] = sums_.try_emplace({key, gpu});
    if (is_new) {
      for (const library* file : holders_[key]) {
        const launches own = file->kernels.on(key, gpu);
        entry->second.with_code += own.with_code;
        entry->second.perhaps += own.perhaps;
      }
    }
    return entry->second;
  }

 private:
  std::unordered_map<std::string, std::vector<const library*>> holders_;
  std::map<std::pair<std::string, capability>, launches> sums_;
};

class comparison {
 public:
  comparison(const std::vector<library>& before, const std::vector<library>& after,
             const policy::policy& rules)
      : before_(before), after_(after), rules_(rules) {}

  std::optional<verdict_change> change_on(const library* old_file, const library* new_file,
                                          capability gpu) {
    const gpu_result one = result_on(old_file, gpu);
    const gpu_result other = result_on(new_file, gpu);
    // The first that any kernel has is the one that is shown.
    std::vector<verdict_change> changes;
    for (int kind = 0; kind <= static_cast<int>(change_kind::other_image); ++kind) {
      changes.push_back({gpu, static_cast<change_kind>(kind), one, other});
    }
    const auto add = [&changes](change_kind kind, const std::string& symbol) -> auto& {
      verdict_change& change = changes[static_cast<std::size_t>(kind)];
      ++change.kernels;
      change.sample.push_back(symbol);
      return change;
    };
    if ((old_file != nullptr ? old_file : new_file)->report.is_dependency) {
      // Its kernels are its own affair, and it is gone only when nothing needs it.
      const bool is_lost = new_file != nullptr && !one.loads.empty() && other.loads.empty();
      return is_lost ? add(loss_of(*old_file, "", gpu), "") : driver_change(one, other);
    }
    for (const library* file : {old_file, new_file}) {
      for (const auto& [key, kernel] : file != nullptr ? file->kernels.kernels() : no_kernels_) {
        if (file != old_file && old_file != nullptr && old_file->kernels.kernels().count(key) > 0) {
          continue;
        }
        const launches was = old_file != nullptr ? old_file->kernels.on(key, gpu) : launches();
        const launches is = new_file != nullptr ? new_file->kernels.on(key, gpu) : launches();
        if (is_loss(was, is) && !has_moved(key, gpu, is, after_, before_)) {
          add(loss_of(*old_file, kernel.symbol, gpu), kernel.symbol);
        } else if (is_loss(is, was) && !has_moved(key, gpu, was, before_, after_)) {
          add(change_kind::gained, kernel.symbol);
        } else if (was.loaded && is.loaded && was.loaded->kind != is.loaded->kind) {
          add(is.loaded->kind == image_kind::ptx ? change_kind::to_ptx : change_kind::to_cubin,
              kernel.symbol);
        } else if (was.loaded != is.loaded && was.loaded && is.loaded) {
          verdict_change& change = add(change_kind::other_image, kernel.symbol);
          if (!change.from || *change.from < *was.loaded) {
            change.from = was.loaded;
            change.to = is.loaded;
          }
        }
      }
    }
    for (verdict_change& change : changes) {
      if (change.kernels > 0) {
        return with_a_sample(std::move(change));
      }
    }
    return driver_change(one, other);
  }

 private:
  // It is no longer in this file, and the package has as many copies for the GPU as it had.
  static bool has_moved(const std::string& key, capability gpu, const launches& here, side& to,
                        side& from) {
    return !key.empty() && here.without_code + here.perhaps == 0 &&
           to.on(key, gpu).with_code >= from.on(key, gpu).with_code &&
           !is_loss(from.on(key, gpu), to.on(key, gpu));
  }

  change_kind loss_of(const library& file, const std::string& symbol, capability gpu) const {
    return rules_.accepts_loss(gpu, file.report.name(), symbol) ? change_kind::accepted
                                                                : change_kind::lost;
  }

  static verdict_change with_a_sample(verdict_change change) {
    constexpr std::size_t most_names = 3;
    change.sample = util::sorted(std::move(change.sample));
    change.sample.erase(std::remove(change.sample.begin(), change.sample.end(), ""),
                        change.sample.end());
    binary::put_helpers_last(change.sample);
    change.sample.resize(std::min(change.sample.size(), most_names));
    std::transform(change.sample.begin(), change.sample.end(), change.sample.begin(),
                   binary::demangle);
    return change;
  }

  static std::optional<verdict_change> driver_change(const gpu_result& one,
                                                     const gpu_result& other) {
    if (!one.driver || !other.driver || one.driver->cuda == other.driver->cuda) {
      return std::nullopt;
    }
    return verdict_change{one.gpu,
                          one.driver->cuda < other.driver->cuda ? change_kind::newer_driver
                                                                : change_kind::older_driver,
                          one, other};
  }

  side before_;
  side after_;
  const policy::policy& rules_;
  const std::unordered_map<std::string, kernel_map::kernel> no_kernels_;
};

bool names_something(const policy::rule& each, const std::vector<library>& files) {
  return std::any_of(files.begin(), files.end(), [&each](const library& file) {
    const auto& kernels = file.kernels.kernels();
    return each.is_for_file(file.report.name()) &&
           std::any_of(kernels.begin(), kernels.end(), [&each](const auto& entry) {
             return each.is_for_kernel(entry.second.symbol);
           });
  });
}

std::vector<kernel_growth> growth_between(const library& before, const library& after) {
  constexpr std::size_t most_kernels = 10;
  std::vector<kernel_growth> grown;
  for (const auto& [name, size] : after.kernels.sizes().by_name()) {
    const auto old = before.kernels.sizes().by_name().find(name);
    const std::uint64_t bytes =
        old == before.kernels.sizes().by_name().end() ? 0 : old->second.largest;
    if (size.largest > bytes) {
      grown.push_back({name, bytes, size.largest});
    }
  }
  std::sort(grown.begin(), grown.end(), [](const kernel_growth& one, const kernel_growth& other) {
    return std::pair(other.after - other.before, std::string_view(one.name)) <
           std::pair(one.after - one.before, std::string_view(other.name));
  });
  grown.resize(std::min(grown.size(), most_kernels));
  for (kernel_growth& kernel : grown) {
    kernel.name = binary::demangle(kernel.name);
  }
  return grown;
}

std::uint64_t gpu_bytes_of(const library* file) {
  std::uint64_t bytes = 0;
  if (file != nullptr) {
    for (const check::image_total& total : file->report.images) {
      bytes += total.bytes;
    }
  }
  return bytes;
}

}  // namespace

std::vector<library> read_libraries(const std::string& path, const std::vector<capability>& gpus) {
  check::report_settings settings{binary::unpacker(""), gpus};
  // A plan says what its own build means, and nothing of what the last one had.
  settings.uses_carried_plans = false;
  std::vector<library> found;
  std::vector<util::finding> problems;
  packages::walker files(
      [&](const std::string& name, const binary::built_file& file) {
        const binary::built_file joined = binary::with_variants_joined(file, settings.images);
        check::file_report report = make_report(name, joined, settings);
        report.place(files.root_length(name), name != files.on_disk().path);
        std::vector<capability> judged;
        judged.reserve(report.gpus.size());
        for (const gpu_result& result : report.gpus) {
          judged.push_back(result.gpu);
        }
        found.push_back(
            {name.substr(std::min(name.size(), name.find_first_not_of('/', path.size()))),
             std::move(report), kernel_map(joined, settings.images, judged)});
      },
      problems, problems);
  files.read_path(path);
  if (!problems.empty()) {
    throw util::error(problems.front().path + ": " + problems.front().message);
  }
  return found;
}

binary_difference compare_libraries(const std::vector<library>& before,
                                    const std::vector<library>& after,
                                    const std::optional<std::vector<capability>>& only_gpus,
                                    const policy::policy& rules) {
  binary_difference found;
  comparison kernels(before, after, rules);
  found.only_gpus = only_gpus;
  for (const auto& [old_file, new_file] : paired(before, after)) {
    library_difference& file = found.files.emplace_back();
    file.before = old_file != nullptr ? old_file->report.path : "";
    file.after = new_file != nullptr ? new_file->report.path : "";
    file.bytes_before = gpu_bytes_of(old_file);
    file.bytes_after = gpu_bytes_of(new_file);
    for (const gpu_result& each : (old_file != nullptr ? old_file : new_file)->report.gpus) {
      if (only_gpus && !check::contains(*only_gpus, each.gpu)) {
        continue;
      }
      if (const auto change = kernels.change_on(old_file, new_file, each.gpu)) {
        file.gpus.push_back(*change);
        if (change->kind == change_kind::to_ptx ||
            (change->from && change->to && change->to->arch < change->from->arch)) {
          found.downgraded.push_back(each.gpu);
        }
        if (change->kind == change_kind::lost) {
          found.lost.push_back(each.gpu);
        }
      }
    }
    if (old_file != nullptr && new_file != nullptr) {
      file.kernels = growth_between(*old_file, *new_file);
    }
  }
  found.lost = util::sorted(found.lost);
  found.downgraded = util::sorted(found.downgraded);
  for (const policy::rule& each : rules.rules) {
    if (each.is_gap() && !names_something(each, before) && !names_something(each, after)) {
      const util::finding said = rules.about(each, "the rule matches nothing");
      found.warnings.push_back(said.path + ": " + said.message);
    }
  }
  return found;
}

}  // namespace smfit::diff
