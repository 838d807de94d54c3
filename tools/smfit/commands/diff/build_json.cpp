#include "commands/diff/builds.hpp"
#include "common/json_list.hpp"
#include "common/text.hpp"
#include "judgement/report.hpp"

namespace smfit::diff {
namespace {

using cli::json_list;
using cli::json_string;

std::string string_or_null(const std::string& text) {
  return text.empty() ? "null" : json_string(text);
}

std::string image_or_null(const std::optional<image>& code) {
  return code ? json_string(to_string(*code)) : "null";
}

std::string gpu_string(capability gpu) { return json_string(judgement::name_of(gpu)); }

std::string change_object(const gpu_change& each) {
  constexpr const char* kinds[] = {"lost",         "gained",       "to-ptx",     "to-cubin",
                                   "older-source", "newer-source", "other-cubin"};
  return "{\"gpu\": " + gpu_string(each.gpu) +
         ", \"change\": " + json_string(kinds[static_cast<int>(each.kind)]) +
         ", \"before\": " + image_or_null(each.before) +
         ", \"after\": " + image_or_null(each.after) + '}';
}

std::string source_object(const source_difference& each) {
  const match& source = each.source;
  return "{\"source\": " + json_string(source.name) +
         ", \"moved_from\": " + string_or_null(source.old_name) +
         ", \"target\": " + string_or_null(source.target) +
         ", \"configuration\": " + string_or_null(source.configuration) +
         ",\n    \"before\": " + json_list(source.before, image_or_null) +
         ",\n    \"after\": " + json_list(source.after, image_or_null) +
         ",\n    \"gpus\": " + json_list(each.gpus, change_object, "      ") + '}';
}

std::string totals_object(const build_totals& totals) {
  return "{\"compiles\": " + std::to_string(totals.compiles) +
         ", \"passes\": " + std::to_string(totals.passes) +
         ", \"images\": " + std::to_string(totals.images) +
         ", \"cubins\": " + std::to_string(totals.cubins) + '}';
}

}  // namespace

std::string as_json(const build_difference& found) {
  const auto lost_gpu = [](const auto& loss) { return gpu_string(loss.first); };
  return "{\"version\": 1,\n \"compared\": \"builds\",\n \"only_gpus\": " +
         (found.only_gpus ? json_list(*found.only_gpus, gpu_string) : "null") +
         ",\n \"lost\": " + json_list(found.losses, lost_gpu) +
         ",\n \"before\": " + totals_object(found.before) +
         ",\n \"after\": " + totals_object(found.after) +
         ",\n \"unchanged\": " + std::to_string(found.unchanged) +
         ",\n \"sources\": " + json_list(found.sources, source_object, "   ") +
         ",\n \"warnings\": " + json_list(found.warnings, json_string, "   ") + "}\n";
}

}  // namespace smfit::diff
