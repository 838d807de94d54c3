// Reads a plan file, which says what a built file must hold. See docs/plan-file.md.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/binary/fatbin.hpp"
#include "smfit/arch.hpp"

namespace smfit::plan_file {

// A file in several kernels is compiled once, with the images of all.
struct planned_source {
  std::string path;
  // These are its images as the plan has them, and as a built file shows them. Both are sorted.
  std::vector<image> images;
  std::vector<image> stored;
  // The source has the programs of these images, which are `images` unless passes were merged.
  std::vector<image> stands_for;
  // The plan wants its code for these requested GPUs.
  std::vector<capability> served;
  // Each part is 'kernel "name"' or "the sources outside its kernels".
  std::vector<std::string> parts;
  bool is_in_kernel = false;
  bool lto = false;

  image as_stored(const image& code) const;
};

// These modules of a target have the same images, so a file cannot tell them apart.
struct planned_modules {
  // These are their images as a built file shows them, sorted.
  std::vector<image> images;
  // These are their images as the plan has them. For LTO, the device link is to make the cubins.
  std::vector<image> intended;
  std::size_t count = 0;
  // These are the parts of all their sources.
  std::vector<std::string> parts;
  // With this many modules missing, a whole part may be missing.
  std::size_t smallest_part = 0;

  // `stored_images` are as a built file shows them. Tile code has only the images from 8.0 up.
  bool has_images(const std::vector<image>& stored_images, bool of_tile_code) const;
};

// The plan does not build such a kernel.
struct left_out_kernel {
  std::string name;
  // The generated header defines this macro as 0.
  std::string macro;
  std::vector<std::string> sources;
};

struct planned_target {
  std::string name;
  // These are the entries of the request.
  std::vector<image> entries;
  // The GPUs have their present numbers.
  std::vector<capability> requested;
  std::vector<capability> reached;
  // Some of these may be no CUDA sources at all, such as a kernel's headers.
  std::vector<planned_source> sources;
  std::vector<planned_modules> modules;
  // A job is a set of kernels that are fallbacks for one another, or else the other sources. These
  // are the images of each job.
  std::vector<std::vector<image>> jobs;
  // A kernel's name as a part leads to the images of the kernels that it is a fallback for.
  std::map<std::string, std::vector<image>> ahead;
  std::vector<left_out_kernel> left_out = {};
  // The images of the target's device link are empty if it has none.
  std::vector<image> link_images = {};

  // Whether the GPU is requested or reached.
  bool is_for(capability gpu) const;
};

// These throw util::error with the cause. Where only some configurations have LTO, an empty
// `configuration` stands for one of those.
std::vector<planned_target> read_plan(std::string_view text, const std::string& configuration = "");
std::vector<planned_target> read_plan_file(const std::string& path,
                                           const std::string& configuration = "");

// Returns the targets of those names, or all if there are no names. Throws util::error.
std::vector<planned_target> read_targets(const std::string& path,
                                         const std::vector<std::string>& names);

// Returns null if the plan has no target of that name.
const planned_target* find_target(const std::vector<planned_target>& plan, std::string_view name);

// Returns the images of a module in the form of planned_modules::images.
std::vector<image> matching_form(std::vector<image> images);

// Returns the images that nvcc was asked to make for a module, in that form.
std::vector<image> matching_form(const binary::fatbin& module);

}  // namespace smfit::plan_file
