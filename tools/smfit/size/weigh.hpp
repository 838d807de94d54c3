// Finds where the bytes of one built file go. It outlives the file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "formats/binary/modules.hpp"
#include "formats/binary/unpacker.hpp"
#include "formats/packages/walker.hpp"
#include "size/estimates.hpp"
#include "util/finding.hpp"

namespace smfit::size {

struct image_weight {
  image code;
  bool relocatable = false;
  bool is_tile_ir = false;
  std::size_t count = 0;
  std::uint64_t bytes = 0;
  // These estimate its size in a zip, and compressed by nvcc. Each needs its library.
  std::optional<std::uint64_t> zipped;
  std::optional<std::uint64_t> compressed;
};

struct twin_weight {
  architecture arch;
  architecture same_as;
  std::size_t modules = 0;
  // This counts all modules that have a cubin for `arch`.
  std::size_t of_modules = 0;
  std::uint64_t bytes = 0;
};

struct kernel_weight {
  std::string name;
  std::uint64_t bytes = 0;
  // This counts the instances of a template, or else the copies in all cubins.
  std::size_t count = 0;
};

struct saving {
  std::string setting;
  std::uint64_t bytes = 0;
  std::optional<std::uint64_t> zipped;
  std::string condition;
};

struct file_weight {
  std::string path;
  std::uint64_t bytes = 0;
  std::uint64_t gpu_bytes = 0;
  // These are the bytes of relocatable cubins whose code a device link in the file has again.
  std::uint64_t linked_again = 0;
  // These two sizes are unpacked.
  std::uint64_t machine_code = 0;
  std::uint64_t repeated_code = 0;
  std::vector<image_weight> images;
  std::vector<twin_weight> twins;
  // In each list the largest comes first.
  std::vector<kernel_weight> templates;
  std::vector<kernel_weight> kernels;
  std::vector<kernel_weight> repeated;
  std::vector<saving> savings;
};

struct weights {
  std::vector<file_weight> files;
  std::vector<util::finding> errors;
  std::vector<util::finding> unchecked;
  std::vector<util::finding> failures;
};

struct weighing {
  binary::unpacker tools;
  // This is the length of each list of kernels.
  std::size_t top = 0;
  bool with_estimates = true;
  // A file or package with more bytes on disk is a failure.
  std::optional<double> budget = {};
  packages::progress_listener progress = {};
};

// `done_with` gets each module's bytes once they are read, and `estimates` may be null. Throws
// binary::unreadable.
file_weight weigh(const std::string& path, const binary::built_file& file,
                  const binary::unpacker& tools, std::size_t top, estimator* estimates,
                  const std::function<void(std::string_view)>& done_with);

weights weigh(const std::vector<std::string>& paths, const weighing& settings);

}  // namespace smfit::size
