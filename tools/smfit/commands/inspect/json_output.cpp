#include "commands/inspect/output.hpp"
#include "common/text.hpp"

namespace smfit::inspect {
namespace {

using namespace judgement;
using cli::json_string;

// On one line, or with an indent one item a line.
template <class Items, class Spell>
std::string list_of(const Items& items, const Spell& spell, const std::string& indent = "") {
  std::string text;
  for (const auto& item : items) {
    text += indent.empty() ? (text.empty() ? "" : ", ") : (text.empty() ? "\n" : ",\n") + indent;
    text += spell(item);
  }
  return '[' + text + ']';
}

std::string image_string(const image& code) { return json_string(to_string(code)); }
std::string gpu_string(capability gpu) { return json_string(name_of(gpu)); }
const char* truth(bool value) { return value ? "true" : "false"; }

std::string image_object(const image_total& total) {
  constexpr const char* kinds[] = {"cubin", "ptx", "lto"};
  return "{\"arch\": " + json_string(to_string(total.code.arch)) +
         ", \"kind\": " + json_string(kinds[static_cast<int>(total.code.kind)]) +
         ", \"relocatable\": " + truth(total.relocatable) +
         ", \"modules\": " + std::to_string(total.modules) +
         ", \"bytes\": " + std::to_string(total.bytes) + '}';
}

std::string gpu_object(const gpu_result& result) {
  return "{\"gpu\": " + gpu_string(result.gpu) +
         ", \"verdict\": " + json_string(name_of(result.outcome)) +
         ", \"modules_without_code\": " + std::to_string(result.modules_without_code) +
         ", \"loads\": " + list_of(result.loads, image_string) + '}';
}

std::string group_object(const module_group& group) {
  return "{\"images\": " + list_of(group.images, image_string) +
         ", \"modules\": " + std::to_string(group.modules) +
         ", \"no_code_for\": " + list_of(group.gaps, gpu_string) +
         ", \"left_out_of_link_for\": " + list_of(group.left_out_of_link, gpu_string) +
         ", \"kernels\": " + list_of(group.kernels, json_string) +
         ", \"more_kernels\": " + truth(group.has_more_kernels) + '}';
}

std::string file_object(const file_report& file) {
  const std::string indent = "      ";
  const std::vector<gpu_result> numbered(file.gpus.begin(), file.gpus.end() - 1);
  return "{\"path\": " + json_string(file.path) +
         ",\n    \"modules\": " + std::to_string(file.modules) +
         ",\n    \"images\": " + list_of(file.images, image_object, indent) +
         ",\n    \"gpus\": " + list_of(numbered, gpu_object, indent) +
         ",\n    \"later\": " + gpu_object(file.gpus.back()) +
         ",\n    \"groups\": " + list_of(file.groups, group_object, indent) +
         ",\n    \"notes\": " + list_of(file.notes, json_string) + '}';
}

std::string finding_object(const finding& found) {
  return "{\"path\": " + (found.path.empty() ? "null" : json_string(found.path)) +
         ", \"message\": " + json_string(found.message) + '}';
}

}  // namespace

std::string as_json(const results& found) {
  const std::string indent = "   ";
  return "{\"version\": 1,\n \"files\": " + list_of(found.files, file_object, indent) +
         ",\n \"errors\": " + list_of(found.errors, finding_object, indent) +
         ",\n \"failures\": " + list_of(found.failures, finding_object, indent) +
         ",\n \"warnings\": " + list_of(found.warnings, finding_object, indent) + "}\n";
}

}  // namespace smfit::inspect
