#include "compile/repeats.hpp"

#include <optional>

#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::compile {
namespace {

std::vector<image> only_ptx(const std::vector<image>& images) {
  return util::filtered(images, [](const image& code) { return code.kind == image_kind::ptx; });
}

// Whether each GPU then loads the stand-in of what it loaded before, also where it is made to
// compile PTX.
bool serves_alike(const std::vector<image>& images, const std::vector<image>& proposed) {
  std::vector<capability> gpus = named_gpus(images);
  util::append(gpus, known_gpus());
  // A GPU of a major that does not exist yet must keep its PTX too.
  gpus.push_back({std::max_element(gpus.begin(), gpus.end())->major + 1, 0});
  for (const auto& [before, after] :
       {std::pair(images, proposed), std::pair(only_ptx(images), only_ptx(proposed))}) {
    for (const capability gpu : gpus) {
      const std::optional<image> loaded = loaded_image(before, gpu);
      if (loaded && loaded_image(after, gpu) != after[util::index_of(before, loaded)]) {
        return false;
      }
    }
  }
  return true;
}

// Of two cubins for one GPU, the driver's choice is left alone.
bool has_a_rival(const std::vector<image>& images, const image& cubin) {
  return cubin.kind == image_kind::cubin && util::count_if(images, [&cubin](const image& code) {
                                              return code.kind == cubin.kind &&
                                                     code.arch.gpu == cubin.arch.gpu;
                                            }) > 1;
}

}  // namespace

std::vector<image> stand_ins_for(const std::vector<image>& images, const choices& chosen,
                                 const twin_test& are_twins) {
  std::vector<image> stand_ins = images;
  for (std::size_t higher = 0; higher < images.size(); ++higher) {
    const image& repeat = images[higher];
    for (std::size_t lower = 0; lower < higher && stand_ins[higher] == repeat; ++lower) {
      const image& candidate = images[lower];
      image kept = stand_ins[lower];
      if (candidate.kind != repeat.kind || kept.arch.gpu != candidate.arch.gpu ||
          !may_share(candidate.arch, repeat.arch, chosen) || has_a_rival(images, candidate) ||
          has_a_rival(images, repeat)) {
        continue;
      }
      if (kept.kind == image_kind::cubin && kept.arch.suffix == arch_suffix::a) {
        kept = {image_kind::cubin, {kept.arch.gpu, arch_suffix::f}};
      }
      std::vector<image> proposed = stand_ins;
      proposed[lower] = proposed[higher] = kept;
      if (runs_on(kept, repeat.arch.gpu) && serves_alike(images, proposed) &&
          are_twins(lower, kept.arch, higher)) {
        stand_ins = proposed;
      }
    }
  }
  return stand_ins;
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
      return util::contains(host_text, "PtxVersionUncached") ? keeps_images::cub_or_thrust
                                                             : keeps_images::reads_labels;
    }
  }
  return keeps_images::no;
}

}  // namespace smfit::compile
