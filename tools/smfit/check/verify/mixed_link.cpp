// A device link labels its image with the oldest virtual architecture among its objects. CUB plans
// each launch by that label, so it fails in a file that has newer code.
#include "check/verify/link.hpp"
#include "formats/binary/cubin.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::verify {
namespace {

// Returns the virtual architecture of the cubin that the GPU loads of a module.
std::optional<capability> source_on(capability gpu, const binary::fatbin& module,
                                    const binary::unpacker& images) {
  const std::optional<image> loaded = loaded_image(module.codes(), gpu);
  if (!loaded || loaded->kind != image_kind::cubin) {
    return loaded ? std::optional(loaded->arch.gpu) : std::nullopt;
  }
  const auto* stored =
      util::first_where(module.images, [&](const auto& each) { return each.code == *loaded; });
  return binary::cubin_source(binary::elf_file(binary::image_reader(images).open(*stored)));
}

// Each device-wide algorithm asks for the label, which CUB keeps in a cache with this tag.
bool calls_cub(const part& code) {
  return code.index && code.from != nullptr && !code.from->ignored &&
         code.module->role == binary::module_role::relocatable &&
         util::contains(code.object(), "18PtxVersionCacheTag");
}

}  // namespace

void find_cub_in_a_mixed_link(const link& linked, findings& results) {
  for (const part& caller : util::filtered(linked.parts(), &calls_cub)) {
    const binary::cuda_module* device_link = linked.device_link_of(caller);
    // A library that holds its own device link has answered for that link itself.
    const bool has_own_link = caller.target != nullptr && caller.target != &linked.target() &&
                              !caller.target->link_images.empty();
    if (has_own_link || !util::contains(linked.own_device_links(), device_link)) {
      continue;
    }
    std::vector<capability> gpus;
    std::vector<std::string> older;
    for (const capability gpu : linked.served()) {
      if (!linked.launch_on(caller, gpu).is_from_link) {
        continue;
      }
      const std::optional<capability> label = source_on(gpu, *device_link, linked.images());
      if (!label || source_on(gpu, *caller.module, linked.images()) <= label) {
        continue;
      }
      gpus.push_back(gpu);
      for (const part& code : linked.parts()) {
        if (linked.device_link_of(code) == device_link &&
            source_on(gpu, *code.module, linked.images()) == label) {
          older.push_back(code.describe());
        }
      }
    }
    if (!gpus.empty()) {
      results.push_back(
          {caller.target != nullptr ? blame::own_images : blame::dependency,
           {"",
            caller.describe() + " calls CUB or Thrust, which would fail on " +
                check::names_of(gpus) + ": the device link mixes it with older code" +
                (older.empty() ? "" : " from " + older.front()) + '.',
            "Build that code for " + check::names_of(gpus) +
                " too. If those calls never run there, set SMFIT_ALLOW_MIXED_LINK=ON."}});
    }
  }
}

}  // namespace smfit::verify
