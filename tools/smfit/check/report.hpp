// What a file gives each GPU. It outlives the file's bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "check/driver.hpp"
#include "check/judge.hpp"
#include "util/finding.hpp"

namespace smfit::check {

using util::finding;

struct image_total {
  image code;
  bool relocatable = false;
  bool is_tile_ir = false;
  std::size_t modules = 0;
  std::uint64_t bytes = 0;
};

struct gpu_result {
  capability gpu;
  verdict outcome = verdict::none;
  std::size_t modules_without_code = 0;
  std::size_t modules_not_guaranteed = 0;
  std::size_t modules_unknown = 0;
  // Those that the carried plan gives no code there. The counts above leave them out.
  std::size_t modules_not_meant = 0;
  // The images that the driver loads there, sorted.
  std::vector<image> loads;
  // The oldest that loads them. There is none without code, or if the file's toolkit is not known.
  std::optional<driver_need> driver;

  // By a policy, the file need have no code for it.
  bool is_spared = false;

  bool loads_ptx() const;
  // From the counts and the images.
  verdict verdict_by_modules() const;
};

// The modules that have the same images and fare alike.
struct module_group {
  std::vector<image> images;
  // What nvcc was asked for, in the form that a plan is matched by. It has the repeats that
  // `smfit compile` has left out.
  std::vector<image> asked_for;
  bool has_tile_code = false;
  bool is_embedded = false;
  // They define nothing, and so have no gaps unless all of the file is so.
  bool is_empty = false;
  std::size_t modules = 0;
  // The GPUs that they have no code for.
  std::vector<capability> gaps;
  // Of those, the ones on which the driver takes a linked image that lacks them.
  std::vector<capability> left_out_of_link;
  // The Tegra parts for which they have only another GPU's cubin.
  std::vector<capability> not_guaranteed;
  // Of all those, the ones that the carried plan does not mean them for.
  std::vector<capability> planned_gaps;
  // Demangled. They are read only if a GPU of `gaps` is `partial`.
  std::vector<std::string> kernels;
  bool has_more_kernels = false;
  // The symbols of each module's kernels, if the settings ask for them.
  std::vector<std::vector<std::string>> members;
};

struct file_report {
  std::string path;
  // The length of the start of `path` that names its package on disk, or else the folder that it
  // was found in. It is 0 for a file that was named itself.
  std::size_t root_length = 0;
  bool is_in_package = false;
  // A library that auditwheel or delvewheel has copied in.
  bool is_dependency = false;
  bool is_bare = false;
  bool is_target = false;
  bool defines_nothing = false;
  std::optional<version> toolkit;
  // The targets whose plans it carries and is judged by.
  std::vector<std::string> planned_targets;
  std::size_t modules = 0;
  // Less the empty ones, and the device links that are judged with their relocatable modules.
  std::size_t judged_modules = 0;
  // The relocatable modules that no device link in the file has taken.
  std::size_t unlinked_modules = 0;
  std::vector<image_total> images;
  // In order. The last is later_gpus.
  std::vector<gpu_result> gpus;
  std::vector<module_group> groups;
  std::vector<std::string> notes;
  // Why kernels could not be named: a damaged image, or no means to unpack one.
  std::string damage;
  std::string missing_tool;

  // The GPU is one of `gpus`.
  const gpu_result& on(capability gpu) const;
  gpu_result& on(capability gpu);
  std::string root() const { return path.substr(0, root_length); }
  // Below the root.
  std::string name() const;
  // Sets the three fields above that depend on where it lies.
  void place(std::size_t length_of_root, bool in_package);
};

struct report_settings {
  binary::unpacker images;
  // Judged besides the usual ones.
  std::vector<capability> gpus;
  bool all_kernels = false;
  // A requirement depends on the toolkit, so it is worth more time to find.
  bool needs_toolkit = false;
  bool uses_carried_plans = true;
  bool lists_members = false;
};

// Throws `unreadable` if a verdict depends on an image that cannot be read.
file_report make_report(const std::string& path, const binary::built_file& file,
                        const report_settings& settings);

struct results {
  std::vector<file_report> files;
  // What could not be read.
  std::vector<finding> errors;
  // What may hold CUDA code, and could not be looked into.
  std::vector<finding> unchecked;
  // The requirements that are not met.
  std::vector<finding> failures;
  std::vector<finding> warnings;
};

// The rest of a path, or the file's own name where there is no root.
std::string name_below(const std::string& path, std::size_t root_length);

// "cubin", "PTX", "LTO" or "Tile IR"
const char* kind_of(const image& code, bool is_tile_ir);
// "cubin", "ptx", "lto" or "tile-ir"
const char* json_kind_of(const image& code, bool is_tile_ir);
const char* name_of(verdict outcome);

}  // namespace smfit::check
