// The difference between two built files, folders or packages, and its three forms.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "check/policy/policy.hpp"
#include "check/report.hpp"
#include "diff/kernels.hpp"

namespace smfit::diff {

struct library {
  // Below the argument that it was found in. Empty if it is that argument.
  std::string name;
  check::file_report report;
  kernel_map kernels;
};

// Each is also judged for `gpus`. Throws util::error if any of it cannot be read, as the comparison
// could miss a loss.
std::vector<library> read_libraries(const std::string& path, const std::vector<capability>& gpus);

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

struct verdict_change {
  capability gpu;
  change_kind kind;
  check::gpu_result before;
  check::gpu_result after;
  // The kernels that it is true of, and the names of a few.
  std::size_t kernels = 0;
  std::vector<std::string> sample = {};
  // For other-image, what the first of them loads.
  std::optional<image> from = {};
  std::optional<image> to = {};
};

struct kernel_growth {
  std::string name;
  // In the cubin where it is largest. A new kernel had 0.
  std::uint64_t before = 0;
  std::uint64_t after = 0;
};

struct library_difference {
  // A path is empty on the side that lacks the file.
  std::string before;
  std::string after;
  std::uint64_t bytes_before = 0;
  std::uint64_t bytes_after = 0;
  std::vector<verdict_change> gpus;
  // Those that grew most.
  std::vector<kernel_growth> kernels;
};

struct binary_difference {
  std::vector<library_difference> files;
  std::vector<capability> lost;
  std::vector<capability> downgraded;
  std::optional<std::vector<capability>> only_gpus;
  std::vector<std::string> warnings;
};

binary_difference compare_libraries(const std::vector<library>& before,
                                    const std::vector<library>& after,
                                    const std::optional<std::vector<capability>>& only_gpus,
                                    const policy::policy& rules);

}  // namespace smfit::diff
