#include "cli/inspect/output.hpp"

namespace smfit::cli {
namespace {

using namespace check;
using util::json;

json image_object(const image_total& total) {
  return json::object({{"arch", to_string(total.code.arch)},
                       {"kind", json_kind_of(total.code, total.is_tile_ir)},
                       {"relocatable", total.relocatable},
                       {"modules", total.modules},
                       {"bytes", total.bytes}});
}

json driver_object(const driver_need& need) {
  constexpr const char* causes[] = {"toolkit", "compression", "concat", "ptx", "tile-ir"};
  return json::object({{"cuda", need.cuda.text()},
                       {"branch", need.branch()},
                       {"cause", causes[static_cast<int>(need.why)]},
                       {"reason", need.reason()}});
}

json gpu_object(const gpu_result& result) {
  return json::object({{"gpu", name_of(result.gpu)},
                       {"verdict", name_of(result.outcome)},
                       {"modules_without_code", result.modules_without_code},
                       {"loads", json::spelled(result.loads)},
                       {"modules_not_meant", result.modules_not_meant},
                       {"driver", result.driver ? driver_object(*result.driver) : json()}});
}

json group_object(const module_group& group) {
  return json::object({{"images", json::spelled(group.set->images)},
                       {"modules", group.modules.size()},
                       {"embedded", group.set->is_embedded},
                       {"no_code_for", names_json(group.gaps)},
                       {"left_out_of_link_for", names_json(group.left_out_of_link)},
                       {"not_meant_for", names_json(group.meant_gaps)},
                       {"no_cubin_for", names_json(group.behind_in_cubins)},
                       {"kernels", group.kernels},
                       {"more_kernels", group.has_more_kernels}});
}

json file_object(const file_report& report) {
  const shipped_file& file = *report.file;
  const std::vector<gpu_result> numbered(report.gpus.begin(), report.gpus.end() - 1);
  return json::object({{"path", file.where.path},
                       {"dependency", report.is_dependency},
                       {"modules", file.modules},
                       {"toolkit", json::text_or_null(file.toolkit ? file.toolkit->text() : "")},
                       {"targets", report.carried_targets},
                       {"images", json::list(file.images, image_object)},
                       {"gpus", json::list(numbered, gpu_object)},
                       {"later", gpu_object(report.gpus.back())},
                       {"groups", json::list(report.groups, group_object)},
                       {"notes", report.notes}});
}

}  // namespace

std::string as_json(const gate::results& outcome, const std::vector<std::string>& suggested_rules) {
  return json::object({{"version", 1},
                       {"files", json::list(outcome.files, file_object)},
                       {"errors", findings_json(outcome.errors)},
                       {"unchecked", findings_json(outcome.unchecked)},
                       {"failures", findings_json(outcome.failures)},
                       {"warnings", findings_json(outcome.warnings)},
                       {"suggested_rules", suggested_rules}})
      .document();
}

}  // namespace smfit::cli
