// What a plan file says a built file must hold. See docs/plan-file.md.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "smfit/arch.hpp"

namespace smfit::plan_file {

// A file in several kernels is compiled once, with the images of all.
struct planned_source {
  std::string path;
  // As the plan has them, and as a built file shows them. Both are sorted.
  std::vector<image> images;
  std::vector<image> stored;
  // Those whose programs it has. They differ from `images` where MEASURED has merged passes.
  std::vector<image> stands_for;
  // Each is 'kernel "name"' or "the sources outside its kernels".
  std::vector<std::string> parts;
  bool is_in_kernel = false;
  bool lto = false;

  image as_stored(const image& code) const;
};

// The modules of a target that have the same images. A file cannot tell them apart.
struct planned_modules {
  // As a built file shows them, and sorted.
  std::vector<image> images;
  // As the plan has them. For LTO, the cubins are those that the device link is to make.
  std::vector<image> intended;
  std::size_t count = 0;
  // Those of all their sources.
  std::vector<std::string> parts;
  // With this many missing, a whole part may be.
  std::size_t smallest_part = 0;

  // `others` are in the same form. Tile code has only the images from 8.0 up.
  bool has_images(const std::vector<image>& others, bool of_tile_code) const;
};

struct planned_target {
  std::string name;
  // Those of the request.
  std::vector<image> entries;
  // By present number.
  std::vector<capability> requested;
  std::vector<capability> reached;
  // With those that may be no CUDA sources at all, such as a kernel's headers.
  std::vector<planned_source> sources;
  std::vector<planned_modules> modules;
  // The images of each set of kernels that stand in for one another, and those of the other
  // sources.
  std::vector<std::vector<image>> jobs;
  // For each kernel, by its name as a part: the images of those that it is a fallback for.
  std::map<std::string, std::vector<image>> ahead;

  // Whether the GPU is requested or reached.
  bool is_for(capability gpu) const;
};

// These throw util::error with the cause. Where only some configurations have LTO, an empty
// `configuration` stands for one of those.
std::vector<planned_target> read_plan(std::string_view text, const std::string& configuration = "");
std::vector<planned_target> read_plan_file(const std::string& path,
                                           const std::string& configuration = "");

// Null if the plan has none of that name.
const planned_target* find_target(const std::vector<planned_target>& plan, std::string_view name);

// The images of a module, in the form of planned_modules::images.
std::vector<image> matching_form(std::vector<image> images);

}  // namespace smfit::plan_file
