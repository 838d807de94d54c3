#include "check/entry_checks.hpp"

#include <algorithm>

#include "check/requirements.hpp"
#include "util/sorted.hpp"

namespace smfit::check {
namespace {

std::string lack_of_suffix(const std::vector<const file_report*>& files, const image& entry) {
  const auto has_suffix = [&](const image& code) { return code.arch.suffix >= entry.arch.suffix; };
  for (const capability gpu : gpus_named({entry}, files.front()->toolkit)) {
    const auto has_a_twin = [&](const module_group& group) {
      return group.asked_for != plan_file::matching_form(group.images) &&
             has_suffix(loaded_image(group.asked_for, gpu).value_or(image()));
    };
    std::vector<image> loads;
    bool is_met = false;
    for (const file_report* file : files) {
      loads.insert(loads.end(), file->on(gpu).loads.begin(), file->on(gpu).loads.end());
      is_met = is_met || std::any_of(file->groups.begin(), file->groups.end(), has_a_twin);
    }
    if (!is_met && !loads.empty() && std::none_of(loads.begin(), loads.end(), has_suffix)) {
      return "--require has " + to_string(entry.arch) + ", but " + to_string(gpu) + " gets only " +
             to_string(util::sorted(loads));
    }
  }
  return {};
}

std::string lack_of_ptx(const file_report& file, const image& entry, bool partial_will_do) {
  const bool is_plain = serves_later_gpus(entry);
  const verdict later = file.on(later_gpus).outcome;
  if (is_plain && later != verdict::jit && (later != verdict::partial || !partial_will_do)) {
    return std::string("--require has PTX, but the verdict for later GPUs is ") + name_of(later);
  }
  const auto will_do = [&](const image& code) {
    return code.kind == image_kind::ptx && runs_on(code, entry.arch.gpu) &&
           code.arch.suffix == entry.arch.suffix;
  };
  bool in_any = false;
  bool in_all = true;
  for (const module_group& group : file.groups) {
    if (!group.is_empty || file.defines_nothing) {
      const bool has = std::any_of(group.images.begin(), group.images.end(), will_do);
      in_any = in_any || has;
      in_all = in_all && (has || contains(group.planned_gaps, later_gpus));
    }
  }
  if (in_any && (in_all || partial_will_do || !is_plain)) {
    return {};
  }
  return "--require has PTX for " + to_string(entry.arch) + ", but " +
         (in_any ? "not every" : "no") + " module has that" + (is_plain ? " or older PTX" : "");
}

void add_once(std::vector<std::string>& all, const std::string& text) {
  if (!text.empty() && std::find(all.begin(), all.end(), text) == all.end()) {
    all.push_back(text);
  }
}

}  // namespace

std::vector<std::string> unmet_suffixes(const std::vector<const file_report*>& files,
                                        const std::vector<image>& entries) {
  std::vector<std::string> all;
  for (const image& entry : entries) {
    const image as_stored = plan_file::matching_form({entry}).front();
    if (entry.kind != image_kind::ptx && as_stored.arch.suffix != arch_suffix::none) {
      add_once(all, lack_of_suffix(files, as_stored));
    }
  }
  return all;
}

std::vector<std::string> unmet_ptx(const file_report& file, const std::vector<image>& entries,
                                   bool partial_will_do) {
  std::vector<std::string> all;
  for (const image& entry : entries) {
    const bool is_asked =
        serves_later_gpus(entry)
            ? !file.on(later_gpus).is_spared
            : !file.is_dependency && !file.on(present_number(entry.arch.gpu)).is_spared;
    if (entry.kind == image_kind::ptx && is_asked) {
      // A dependency's PTX is as new as its own toolkit.
      const bool is_served = file.is_dependency && !file.on(later_gpus).loads.empty();
      add_once(all, is_served ? "" : lack_of_ptx(file, entry, partial_will_do));
    }
  }
  return all;
}

}  // namespace smfit::check
