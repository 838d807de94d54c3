#include "commands/inspect/output.hpp"
#include "common/json_list.hpp"
#include "common/text.hpp"

namespace smfit::inspect {
namespace {

using namespace judgement;
using cli::json_list;
using cli::json_string;

std::string image_string(const image& code) { return json_string(to_string(code)); }
std::string gpu_string(capability gpu) { return json_string(name_of(gpu)); }
const char* truth(bool value) { return value ? "true" : "false"; }

std::string image_object(const image_total& total) {
  return "{\"arch\": " + json_string(to_string(total.code.arch)) +
         ", \"kind\": " + json_string(json_kind_of(total.code, total.is_tile_ir)) +
         ", \"relocatable\": " + truth(total.relocatable) +
         ", \"modules\": " + std::to_string(total.modules) +
         ", \"bytes\": " + std::to_string(total.bytes) + '}';
}

std::string driver_object(const std::optional<driver_need>& need) {
  if (!need) {
    return "null";
  }
  constexpr const char* causes[] = {"toolkit", "compression", "concat", "ptx", "tile-ir"};
  const std::optional<int> branch = need->branch();
  return "{\"cuda\": " + json_string(need->cuda.text()) +
         ", \"branch\": " + (branch ? std::to_string(*branch) : "null") +
         ", \"cause\": " + json_string(causes[static_cast<int>(need->why)]) +
         ", \"reason\": " + json_string(need->reason()) + '}';
}

std::string gpu_object(const gpu_result& result) {
  return "{\"gpu\": " + gpu_string(result.gpu) +
         ", \"verdict\": " + json_string(name_of(result.outcome)) +
         ", \"modules_without_code\": " + std::to_string(result.modules_without_code) +
         ", \"loads\": " + json_list(result.loads, image_string) +
         ", \"modules_not_meant\": " + std::to_string(result.modules_not_meant) +
         ", \"driver\": " + driver_object(result.driver) + '}';
}

std::string group_object(const module_group& group) {
  return "{\"images\": " + json_list(group.images, image_string) +
         ", \"modules\": " + std::to_string(group.modules) +
         ", \"no_code_for\": " + json_list(group.gaps, gpu_string) +
         ", \"left_out_of_link_for\": " + json_list(group.left_out_of_link, gpu_string) +
         ", \"not_meant_for\": " + json_list(group.planned_gaps, gpu_string) +
         ", \"kernels\": " + json_list(group.kernels, json_string) +
         ", \"more_kernels\": " + truth(group.has_more_kernels) + '}';
}

std::string file_object(const file_report& file) {
  const std::string indent = "      ";
  const std::vector<gpu_result> numbered(file.gpus.begin(), file.gpus.end() - 1);
  return "{\"path\": " + json_string(file.path) +
         ",\n    \"modules\": " + std::to_string(file.modules) +
         ",\n    \"toolkit\": " + (file.toolkit ? json_string(file.toolkit->text()) : "null") +
         ",\n    \"targets\": " + json_list(file.planned_targets, json_string) +
         ",\n    \"images\": " + json_list(file.images, image_object, indent) +
         ",\n    \"gpus\": " + json_list(numbered, gpu_object, indent) +
         ",\n    \"later\": " + gpu_object(file.gpus.back()) +
         ",\n    \"groups\": " + json_list(file.groups, group_object, indent) +
         ",\n    \"notes\": " + json_list(file.notes, json_string) + '}';
}

}  // namespace

std::string as_json(const results& found) {
  const std::string indent = "   ";
  return "{\"version\": 1,\n \"files\": " + json_list(found.files, file_object, indent) +
         ",\n \"errors\": " + json_list(found.errors, cli::finding_json, indent) +
         ",\n \"unchecked\": " + json_list(found.unchecked, cli::finding_json, indent) +
         ",\n \"failures\": " + json_list(found.failures, cli::finding_json, indent) +
         ",\n \"warnings\": " + json_list(found.warnings, cli::finding_json, indent) + "}\n";
}

}  // namespace smfit::inspect
