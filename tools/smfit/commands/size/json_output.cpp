#include "commands/size/weigh.hpp"
#include "common/json_list.hpp"
#include "judgement/report.hpp"

namespace smfit::size {
namespace {

using cli::json_list;
using cli::json_string;
using std::to_string;

std::string number_or_null(const std::optional<std::uint64_t>& bytes) {
  return bytes ? to_string(*bytes) : "null";
}

std::string image_json(const image_weight& each) {
  return R"({"arch": ")" + to_string(each.code.arch) + R"(", "kind": ")" +
         judgement::json_kind_of(each.code, each.is_tile_ir) + R"(", "relocatable": )" +
         (each.relocatable ? "true" : "false") + R"(, "count": )" + to_string(each.count) +
         R"(, "bytes": )" + to_string(each.bytes) + R"(, "zipped": )" +
         number_or_null(each.zipped) + R"(, "compressed": )" + number_or_null(each.compressed) +
         '}';
}

std::string twin_json(const twin_weight& twin) {
  return R"({"arch": ")" + to_string(twin.arch) + R"(", "same_as": ")" + to_string(twin.same_as) +
         R"(", "bytes": )" + to_string(twin.bytes) + R"(, "modules": )" + to_string(twin.modules) +
         R"(, "of_modules": )" + to_string(twin.of_modules) + '}';
}

std::string kernel_json(const kernel_weight& kernel) {
  return R"({"name": )" + json_string(kernel.name) + R"(, "bytes": )" + to_string(kernel.bytes) +
         R"(, "count": )" + to_string(kernel.count) + '}';
}

std::string saving_json(const saving& each) {
  return R"({"setting": )" + json_string(each.setting) + R"(, "bytes": )" + to_string(each.bytes) +
         R"(, "zipped": )" + number_or_null(each.zipped) + R"(, "condition": )" +
         (each.condition.empty() ? "null" : json_string(each.condition)) + '}';
}

std::string file_json(const file_weight& file) {
  const std::string indent = "      ";
  return R"({"path": )" + json_string(file.path) + R"(, "bytes": )" + to_string(file.bytes) +
         R"(, "gpu_bytes": )" + to_string(file.gpu_bytes) + R"(, "machine_code": )" +
         to_string(file.machine_code) + R"(, "repeated_code": )" + to_string(file.repeated_code) +
         R"(, "linked_again": )" + to_string(file.linked_again) +
         ",\n    \"images\": " + json_list(file.images, image_json, indent) +
         ",\n    \"twins\": " + json_list(file.twins, twin_json, indent) +
         ",\n    \"templates\": " + json_list(file.templates, kernel_json, indent) +
         ",\n    \"kernels\": " + json_list(file.kernels, kernel_json, indent) +
         ",\n    \"repeated\": " + json_list(file.repeated, kernel_json, indent) +
         ",\n    \"savings\": " + json_list(file.savings, saving_json, indent) + '}';
}

}  // namespace

std::string as_json(const weights& found) {
  const std::string indent = "   ";
  return "{\"version\": 1,\n \"files\": " + json_list(found.files, file_json, indent) +
         ",\n \"errors\": " + json_list(found.errors, cli::finding_json, indent) +
         ",\n \"unchecked\": " + json_list(found.unchecked, cli::finding_json, indent) +
         ",\n \"failures\": " + json_list(found.failures, cli::finding_json, indent) + "}\n";
}

}  // namespace smfit::size
