// What a file gives each GPU. It outlives the file's bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "common/finding.hpp"
#include "judgement/judge.hpp"

namespace smfit::judgement {

using cli::finding;

struct image_total {
  image code;
  bool relocatable = false;
  std::size_t modules = 0;
  std::uint64_t bytes = 0;
};

struct gpu_result {
  capability gpu;
  verdict outcome = verdict::none;
  std::size_t modules_without_code = 0;
  std::size_t modules_not_guaranteed = 0;
  // The images that the driver loads there, sorted.
  std::vector<image> loads;
};

// The modules that have the same images and fare alike.
struct module_group {
  std::vector<image> images;
  std::size_t modules = 0;
  // The GPUs that they have no code for.
  std::vector<capability> gaps;
  // Of those, the ones on which the driver takes a linked image that lacks them.
  std::vector<capability> left_out_of_link;
  // Demangled. They are read only if a GPU of `gaps` is `partial`.
  std::vector<std::string> kernels;
  bool has_more_kernels = false;
};

struct file_report {
  std::string path;
  bool is_target = false;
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
};

struct report_settings {
  binary::unpacker images;
  // Judged besides the usual ones.
  std::vector<capability> gpus;
  bool all_kernels = false;
};

// Throws `unreadable` if a verdict depends on an image that cannot be read.
file_report make_report(const std::string& path, const binary::built_file& file,
                        const report_settings& settings);

struct results {
  std::vector<file_report> files;
  // What could not be read.
  std::vector<finding> errors;
  // The requirements that are not met.
  std::vector<finding> failures;
  std::vector<finding> warnings;
};

const char* name_of(verdict outcome);
// "8.6" or "later"
std::string name_of(capability gpu);
std::string names_of(const std::vector<capability>& gpus);
bool contains(const std::vector<capability>& gpus, capability gpu);

}  // namespace smfit::judgement
