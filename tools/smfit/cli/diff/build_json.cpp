#include "check/judge.hpp"
#include "cli/diff/builds.hpp"
#include "util/json.hpp"

namespace smfit::diff {
namespace {

using util::json;

json image_or_null(const std::optional<image>& code) {
  return json::text_or_null(code ? to_string(*code) : "");
}

json change_object(const gpu_change& each) {
  constexpr const char* kinds[] = {"lost",         "gained",       "to-ptx",     "to-cubin",
                                   "older-source", "newer-source", "other-cubin"};
  return json::object({{"gpu", check::name_of(each.gpu)},
                       {"change", kinds[static_cast<int>(each.kind)]},
                       {"before", image_or_null(each.before)},
                       {"after", image_or_null(each.after)}});
}

json source_object(const source_difference& each) {
  const match& source = each.source;
  return json::object({{"source", source.name},
                       {"moved_from", json::text_or_null(source.old_name)},
                       {"target", json::text_or_null(source.target)},
                       {"configuration", json::text_or_null(source.configuration)},
                       {"before", json::list(source.before, image_or_null)},
                       {"after", json::list(source.after, image_or_null)},
                       {"gpus", json::list(each.gpus, change_object)}});
}

json totals_object(const build_totals& totals) {
  return json::object({{"compiles", totals.compiles},
                       {"passes", totals.passes},
                       {"images", totals.images},
                       {"cubins", totals.cubins}});
}

}  // namespace

std::string as_json(const build_difference& found) {
  const auto lost_gpu = [](const auto& loss) { return check::name_of(loss.first); };
  return json::object(
             {{"version", 1},
              {"compared", "builds"},
              {"only_gpus", found.only_gpus ? check::names_json(*found.only_gpus) : json()},
              {"lost", json::list(found.losses, lost_gpu)},
              {"before", totals_object(found.before)},
              {"after", totals_object(found.after)},
              {"unchanged", found.unchanged},
              {"sources", json::list(found.sources, source_object)},
              {"warnings", found.warnings}})
      .document();
}

}  // namespace smfit::diff
