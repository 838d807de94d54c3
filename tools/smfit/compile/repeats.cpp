#include "compile/repeats.hpp"

#include <optional>

namespace smfit::compile {
namespace {

std::vector<image> only_ptx(std::vector<image> images) {
  const auto is_other = [](const image& code) { return code.kind != image_kind::ptx; };
  images.erase(std::remove_if(images.begin(), images.end(), is_other), images.end());
  return images;
}

// Whether each GPU then loads the stand-in of what it loaded before, also where it is made to
// compile PTX.
bool serves_alike(const std::vector<image>& own, const std::vector<image>& proposed) {
  std::vector<capability> gpus = named_gpus(own);
  const std::vector<capability> known = known_gpus();
  gpus.insert(gpus.end(), known.begin(), known.end());
  // A GPU of a major that does not exist yet must keep its PTX too.
  gpus.push_back({std::max_element(gpus.begin(), gpus.end())->major + 1, 0});
  for (const auto& [before, after] :
       {std::pair(own, proposed), std::pair(only_ptx(own), only_ptx(proposed))}) {
    for (const capability gpu : gpus) {
      const std::optional<image> loaded = loaded_image(before, gpu);
      const auto index = std::find(before.begin(), before.end(), loaded) - before.begin();
      if (loaded && loaded_image(after, gpu) != after[static_cast<std::size_t>(index)]) {
        return false;
      }
    }
  }
  return true;
}

// Of two cubins for one GPU, the driver's choice is left alone.
bool has_a_rival(const std::vector<image>& images, const image& own) {
  return own.kind == image_kind::cubin &&
         std::count_if(images.begin(), images.end(), [&own](const image& code) {
           return code.kind == own.kind && code.arch.gpu == own.arch.gpu;
         }) > 1;
}

}  // namespace

std::vector<image> stand_ins_for(const std::vector<image>& images, const choices& chosen,
                                 const twin_test& are_twins) {
  std::vector<image> now = images;
  for (std::size_t higher = 0; higher < images.size(); ++higher) {
    const image& own = images[higher];
    for (std::size_t lower = 0; lower < higher && now[higher] == own; ++lower) {
      const image& other = images[lower];
      image kept = now[lower];
      if (other.kind != own.kind || kept.arch.gpu != other.arch.gpu ||
          !may_share(other.arch, own.arch, chosen) || has_a_rival(images, other) ||
          has_a_rival(images, own)) {
        continue;
      }
      if (kept.kind == image_kind::cubin && kept.arch.suffix == arch_suffix::a) {
        kept = {image_kind::cubin, {kept.arch.gpu, arch_suffix::f}};
      }
      std::vector<image> proposed = now;
      proposed[lower] = proposed[higher] = kept;
      if (runs_on(kept, own.arch.gpu) && serves_alike(images, proposed) &&
          are_twins(lower, kept.arch, higher)) {
        now = proposed;
      }
    }
  }
  return now;
}

// The toolkit's headers declare each of these names once, and only CUB's use one.
keeps_images reason_to_keep(bool is_relocatable, std::string_view host_text) {
  if (is_relocatable) {
    return keeps_images::relocatable;
  }
  for (const std::string_view name :
       {"ptxVersion", "binaryVersion", "CU_FUNC_ATTRIBUTE_PTX_VERSION",
        "CU_FUNC_ATTRIBUTE_BINARY_VERSION"}) {
    if (host_text.find(name) != host_text.rfind(name)) {
      return host_text.find("PtxVersionUncached") != std::string_view::npos
                 ? keeps_images::cub_or_thrust
                 : keeps_images::reads_labels;
    }
  }
  return keeps_images::no;
}

std::string clause_for(keeps_images reason) {
  switch (reason) {
    case keeps_images::relocatable:
      return "it is relocatable";
    case keeps_images::cub_or_thrust:
      return "it holds CUB or Thrust, which read a kernel's ptxVersion";
    case keeps_images::reads_labels:
      return "it reads a kernel's ptxVersion or binaryVersion";
    default:
      return "";
  }
}

}  // namespace smfit::compile
