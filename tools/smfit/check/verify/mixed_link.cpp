// A device link labels its image with the oldest virtual architecture among its objects. CUB plans
// each launch by that label, so it fails in a file that has newer code.
#include <map>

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
  // Many callers share one link, whose cubins are large, so each cubin is unpacked once.
  std::map<std::pair<const binary::fatbin*, capability>, std::optional<capability>> sources;
  const auto source_of = [&](const binary::fatbin& module, capability gpu) {
    const auto [entry, is_new] = sources.try_emplace({&module, gpu});
    if (is_new) {
      entry->second = source_on(gpu, module, linked.images());
    }
    return entry->second;
  };
  for (const part& caller : linked.parts()) {
    const binary::cuda_module* device_link = linked.device_link_of(caller);
    // A library that holds its own device link has answered for that link itself.
    const bool has_own_link = caller.target != nullptr && caller.target != &linked.target() &&
                              !caller.target->link_images.empty();
    if (has_own_link || !util::contains(linked.own_device_links(), device_link) ||
        !calls_cub(caller)) {
      continue;
    }
    std::vector<capability> gpus;
    const part* older = nullptr;
    for (const capability gpu : linked.served()) {
      if (!linked.launch_on(caller, gpu).is_from_link) {
        continue;
      }
      const std::optional<capability> label = source_of(*device_link, gpu);
      if (!label || source_of(*caller.module, gpu) <= label) {
        continue;
      }
      gpus.push_back(gpu);
      if (older == nullptr) {
        older = util::first_where(linked.parts(), [&](const part& code) {
          return linked.device_link_of(code) == device_link &&
                 source_of(*code.module, gpu) == label;
        });
      }
    }
    if (!gpus.empty()) {
      results.push_back(
          {caller.target != nullptr ? blame::own_images : blame::dependency,
           {"",
            caller.describe() + " calls CUB or Thrust, which would fail on " +
                check::names_of(gpus) + ": the device link mixes it with older code" +
                (older == nullptr ? "" : " from " + older->describe()) + '.',
            "Build that code for " + check::names_of(gpus) +
                " too. If those calls never run there, set SMFIT_ALLOW_MIXED_LINK=ON."}});
    }
  }
}

}  // namespace smfit::verify
