#include "diff/builds.hpp"

#include "check/policy/rule_finder.hpp"
#include "util/ranges.hpp"

namespace smfit::diff {
namespace {

build_totals totals_of(const compile_db::database& build) {
  build_totals totals;
  for (const compile_db::compile_entry& entry : build.compiles) {
    ++totals.compiles;
    totals.passes += compile_db::passes_of(entry.images).size();
    totals.images += entry.images.size();
    for (const image& code : entry.images) {
      totals.cubins += code.kind == image_kind::cubin ? 1 : 0;
    }
  }
  return totals;
}

// A source may be compiled for a GPU that is newer than smfit's data.
std::vector<capability> all_gpus(const match& source) {
  std::vector<capability> gpus = known_gpus();
  util::append(gpus, named_gpus(source.before));
  util::append(gpus, named_gpus(source.after));
  gpus.push_back(check::later_gpus);
  return util::sorted(gpus);
}

// LTO code stands for the cubin that the device link makes of it.
std::vector<image> as_linked(std::vector<image> images) {
  for (image& code : images) {
    code.kind = code.kind == image_kind::lto ? image_kind::cubin : code.kind;
  }
  return images;
}

// nvcc makes the same cubin of compute_100f for code=sm_100 and for code=sm_100f.
std::vector<image> in_one_spelling(std::vector<image> images) {
  for (image& code : images) {
    if (code.arch.suffix == arch_suffix::none && code.source.suffix == arch_suffix::f) {
      code.arch.suffix = arch_suffix::f;
    }
  }
  return util::sorted(std::move(images));
}

std::optional<image_change> change_between(const std::optional<image>& before,
                                           const std::optional<image>& after) {
  if (!before || !after) {
    return before ? image_change::lost : after ? std::optional(image_change::gained) : std::nullopt;
  }
  if (before->kind != after->kind) {
    return after->kind == image_kind::ptx ? image_change::to_ptx : image_change::to_cubin;
  }
  if (renumbered(before->source) != renumbered(after->source)) {
    return renumbered(after->source) < renumbered(before->source) ? image_change::older_source
                                                                  : image_change::newer_source;
  }
  return renumbered(before->arch).gpu != renumbered(after->arch).gpu
             ? std::optional(image_change::other_cubin)
             : std::nullopt;
}

void add_source(build_difference& difference, const match& source, policy::rule_finder& rules) {
  source_difference& changes = difference.sources.emplace_back(source_difference{source, {}});
  const std::vector<image> old_images = as_linked(source.before);
  const std::vector<image> new_images = as_linked(source.after);
  for (const capability gpu : difference.only_gpus ? *difference.only_gpus : all_gpus(source)) {
    const std::optional<image> before = loaded_image(old_images, gpu);
    const std::optional<image> after = loaded_image(new_images, gpu);
    const std::optional<image_change> kind = change_between(before, after);
    if (!kind) {
      continue;
    }
    changes.gpus.push_back({gpu, *kind, before, after});
    if (kind == image_change::lost && rules.accepts_loss(source.name, gpu)) {
      difference.warnings.push_back("the policy accepts that " + source.name + " loses " +
                                    check::name_of(gpu));
    } else if (kind == image_change::lost) {
      ++difference.losses[gpu];
    } else if (before && after &&
               (kind == image_change::to_ptx ||
                renumbered(after->source) < renumbered(before->source))) {
      difference.downgraded.push_back(gpu);
    }
  }
}

void add_left_out(build_difference& difference, const compile_db::database& build,
                  policy::rule_finder& rules) {
  for (const std::string& warning : build.warnings) {
    difference.warnings.push_back(build.path + ": " + warning);
  }
  const std::vector<capability> gpus = difference.only_gpus.value_or(all_gpus({}));
  for (const std::string& path : build.unknown_sources) {
    const std::string name = source_name(build, path);
    const auto may_lose = [&](capability gpu) { return rules.accepts_loss(name, gpu); };
    if (!util::all_of(gpus, may_lose)) {
      difference.errors.push_back(
          {build.path, "smfit cannot tell which GPUs " + name +
                           " is compiled for, as it does not know the compiler. Compare the built "
                           "files, or leave the source out with a policy's `gap all in <source>`"});
    }
  }
}

}  // namespace

build_difference compare_builds(const compile_db::database& before,
                                const compile_db::database& after,
                                const std::optional<std::vector<capability>>& only_gpus,
                                const policy::policy& rules) {
  build_difference difference;
  difference.before = totals_of(before);
  difference.after = totals_of(after);
  difference.only_gpus = only_gpus;
  policy::rule_finder finder(rules);
  add_left_out(difference, before, finder);
  add_left_out(difference, after, finder);
  for (const match& source : match_compiles(before, after)) {
    if (in_one_spelling(source.before) == in_one_spelling(source.after)) {
      ++difference.unchanged;
    } else {
      add_source(difference, source, finder);
    }
  }
  difference.downgraded = util::sorted(std::move(difference.downgraded));
  return difference;
}

}  // namespace smfit::diff
