#include "check/report.hpp"
#include "cli/size/output.hpp"

namespace smfit::cli {
namespace {

using namespace size;
using util::json;

json image_json(const image_weight& each) {
  return json::object({{"arch", to_string(each.code.arch)},
                       {"kind", check::json_kind_of(each.code, each.is_tile_ir)},
                       {"relocatable", each.relocatable},
                       {"count", each.count},
                       {"bytes", each.bytes},
                       {"zipped", each.zipped},
                       {"compressed", each.compressed}});
}

json twin_json(const twin_weight& twin) {
  return json::object({{"arch", to_string(twin.arch)},
                       {"same_as", to_string(twin.same_as)},
                       {"bytes", twin.bytes},
                       {"modules", twin.modules},
                       {"of_modules", twin.of_modules}});
}

json kernel_json(const kernel_weight& kernel) {
  return json::object({{"name", kernel.name}, {"bytes", kernel.bytes}, {"count", kernel.count}});
}

json saving_json(const saving& each) {
  return json::object({{"setting", each.setting},
                       {"bytes", each.bytes},
                       {"zipped", each.zipped},
                       {"condition", json::text_or_null(each.condition)}});
}

json file_json(const file_weight& file) {
  return json::object({{"path", file.path},
                       {"bytes", file.bytes},
                       {"gpu_bytes", file.gpu_bytes},
                       {"machine_code", file.machine_code},
                       {"repeated_code", file.repeated_code},
                       {"linked_again", file.linked_again},
                       {"images", json::list(file.images, image_json)},
                       {"twins", json::list(file.twins, twin_json)},
                       {"templates", json::list(file.templates, kernel_json)},
                       {"kernels", json::list(file.kernels, kernel_json)},
                       {"repeated", json::list(file.repeated, kernel_json)},
                       {"savings", json::list(file.savings, saving_json)}});
}

}  // namespace

std::string as_json(const weights& weighed) {
  return json::object({{"version", 1},
                       {"files", json::list(weighed.files, file_json)},
                       {"errors", findings_json(weighed.errors)},
                       {"unchecked", findings_json(weighed.unchecked)},
                       {"failures", findings_json(weighed.failures)}})
      .document();
}

}  // namespace smfit::cli
