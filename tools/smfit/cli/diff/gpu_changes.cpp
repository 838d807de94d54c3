#include "cli/diff/gpu_changes.hpp"

namespace smfit::diff {
namespace {

// LTO code stands for the cubin that the device link makes of it.
std::vector<image> as_linked(std::vector<image> images) {
  for (image& code : images) {
    code.kind = code.kind == image_kind::lto ? image_kind::cubin : code.kind;
  }
  return images;
}

// Thor's two numbers are one GPU.
architecture present(architecture arch) { return {present_number(arch.gpu), arch.suffix}; }

std::optional<change> kind_of(const std::optional<image>& before,
                              const std::optional<image>& after) {
  if (!before || !after) {
    return before ? change::lost : after ? std::optional(change::gained) : std::nullopt;
  }
  if (before->kind != after->kind) {
    return after->kind == image_kind::ptx ? change::to_ptx : change::to_cubin;
  }
  if (present(before->source) != present(after->source)) {
    return present(after->source) < present(before->source) ? change::older_source
                                                            : change::newer_source;
  }
  return present(before->arch) != present(after->arch) ? std::optional(change::other_cubin)
                                                       : std::nullopt;
}

}  // namespace

std::vector<gpu_change> changes_between(const std::vector<image>& before,
                                        const std::vector<image>& after,
                                        const std::vector<capability>& gpus) {
  const std::vector<image> old_images = as_linked(before);
  const std::vector<image> new_images = as_linked(after);
  std::vector<gpu_change> changes;
  for (const capability gpu : gpus) {
    const std::optional<image> old_image = loaded_image(old_images, gpu);
    const std::optional<image> new_image = loaded_image(new_images, gpu);
    if (const std::optional<change> kind = kind_of(old_image, new_image)) {
      changes.push_back({gpu, *kind, old_image, new_image});
    }
  }
  return changes;
}

}  // namespace smfit::diff
