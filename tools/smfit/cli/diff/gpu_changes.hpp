// What two lists of images mean for each GPU.
#pragma once

#include <optional>
#include <vector>

#include "smfit/arch.hpp"

namespace smfit::diff {

enum class change : unsigned char {
  lost,
  gained,
  to_ptx,
  to_cubin,
  // The kind of image stays. A suffix counts: 9.0 is older source than 9.0a.
  older_source,
  newer_source,
  // From the same source, as 8.0 is to 8.6(8.0).
  other_cubin,
};

struct gpu_change {
  capability gpu;
  change kind;
  // The image that the driver loads.
  std::optional<image> before;
  std::optional<image> after;
};

// Leaves out the GPUs that load the same image on both sides.
std::vector<gpu_change> changes_between(const std::vector<image>& before,
                                        const std::vector<image>& after,
                                        const std::vector<capability>& gpus);

}  // namespace smfit::diff
