#include "cli/diff/builds.hpp"

#include <algorithm>

#include "check/judge.hpp"
#include "util/sorted.hpp"

namespace smfit::diff {
namespace {

build_totals totals_of(const compile_db::database& build) {
  build_totals totals;
  for (const compile_db::compile& entry : build.compiles) {
    ++totals.compiles;
    totals.passes += compile_db::passes_of(entry.images).size();
    totals.images += entry.images.size();
    for (const image& code : entry.images) {
      totals.cubins += code.kind == image_kind::cubin ? 1 : 0;
    }
  }
  return totals;
}

// With those that are newer than smfit's data.
std::vector<capability> all_gpus(const match& source) {
  std::vector<capability> gpus = known_gpus();
  for (const std::vector<image>* images : {&source.before, &source.after}) {
    const std::vector<capability> named = named_gpus(*images);
    gpus.insert(gpus.end(), named.begin(), named.end());
  }
  gpus.push_back(check::later_gpus);
  return util::sorted(gpus);
}

}  // namespace

build_difference compare_builds(const compile_db::database& before,
                                const compile_db::database& after,
                                const std::optional<std::vector<capability>>& only_gpus,
                                const policy::policy& rules) {
  build_difference found;
  found.before = totals_of(before);
  found.after = totals_of(after);
  found.only_gpus = only_gpus;
  for (const compile_db::database* build : {&before, &after}) {
    for (const std::string& warning : build->warnings) {
      found.warnings.push_back(build->path + ": " + warning);
    }
  }
  for (const match& source : match_compiles(before, after)) {
    if (source.before == source.after) {
      ++found.unchanged;
      continue;
    }
    const std::vector<capability> gpus = only_gpus ? *only_gpus : all_gpus(source);
    found.sources.push_back({source, changes_between(source.before, source.after, gpus)});
    for (const gpu_change& each : found.sources.back().gpus) {
      if (each.kind != change::lost) {
        continue;
      }
      if (!rules.accepts_loss(each.gpu, source.name, std::nullopt)) {
        ++found.losses[each.gpu];
      } else {
        found.warnings.push_back("the policy accepts that " + source.name + " loses " +
                                 check::name_of(each.gpu));
      }
    }
  }
  return found;
}

}  // namespace smfit::diff
