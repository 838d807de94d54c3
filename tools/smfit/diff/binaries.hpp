// Compares two built files, folders or packages.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "check/policy/policy.hpp"
#include "check/report.hpp"

namespace smfit::diff {

// The changes are in the order of their weight.
enum class change_kind : unsigned char {
  lost,
  accepted,
  gained,
  to_ptx,
  to_cubin,
  other_image,
  newer_driver,
  older_driver
};

struct kernel_change {
  change_kind kind;
  // The kernels are demangled and sorted. Code without a name is counted, and is not among them.
  std::size_t count = 0;
  std::vector<std::string> kernels = {};
  // For other_image, these are the images of the kernel that had the newest.
  std::optional<image> from = {};
  std::optional<image> to = {};
};

struct gpu_difference {
  check::gpu_result before;
  check::gpu_result after;
  // There is at least one change.
  std::vector<kernel_change> changes;
};

struct kernel_growth {
  std::string name;
  // These are its bytes in the cubin where it is largest. A new kernel had 0.
  std::uint64_t before = 0;
  std::uint64_t after = 0;
};

struct library_difference {
  // A path is empty on the side that lacks the file.
  std::string before;
  std::string after;
  std::uint64_t bytes_before = 0;
  std::uint64_t bytes_after = 0;
  std::vector<gpu_difference> gpus;
  // These kernels are no longer there as they were, and live on under their names.
  std::vector<std::string> changed;
  // These kernels grew most.
  std::vector<kernel_growth> grown;
};

struct binary_difference {
  std::vector<library_difference> files;
  std::vector<capability> lost;
  // On these GPUs a kernel has PTX in place of a cubin, or has an older image.
  std::vector<capability> downgraded;
  std::optional<std::vector<capability>> only_gpus;
  // These rules of a policy would accept the kernels that are gone.
  std::vector<std::string> gone_rules;
  std::vector<std::string> warnings;
};

// Throws util::error if anything cannot be read, as the comparison could miss a loss.
binary_difference compare_binaries(const std::string& before, const std::string& after,
                                   const std::optional<std::vector<capability>>& only_gpus,
                                   const policy::policy& rules,
                                   const packages::progress_listener& progress);

}  // namespace smfit::diff
