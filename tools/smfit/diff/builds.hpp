// Compares the compiles of two builds.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "check/policy/policy.hpp"
#include "diff/matching.hpp"
#include "formats/compile_db/database.hpp"

namespace smfit::diff {

enum class image_change : unsigned char {
  lost,
  gained,
  to_ptx,
  to_cubin,
  // The kind of image stays. A suffix counts, so 9.0 is older source than 9.0a.
  older_source,
  newer_source,
  // The cubin comes from the same source, as 8.0 does for 8.6(8.0).
  other_cubin,
};

// On such a GPU the driver loads another image of one source.
struct gpu_change {
  capability gpu;
  image_change kind;
  std::optional<image> before;
  std::optional<image> after;
};

struct source_difference {
  match source;
  std::vector<gpu_change> gpus;
};

struct build_totals {
  std::size_t compiles = 0;
  std::size_t passes = 0;
  std::size_t images = 0;
  // Each cubin is a run of the assembler.
  std::size_t cubins = 0;
};

struct build_difference {
  // These are the sources whose images differ.
  std::vector<source_difference> sources;
  std::size_t unchanged = 0;
  build_totals before;
  build_totals after;
  // This counts the sources in which each GPU loses its code.
  std::map<capability, std::size_t> losses;
  // On these GPUs a source has PTX in place of a cubin, or is older source.
  std::vector<capability> downgraded;
  // These are the GPUs that were asked for, if not all were compared.
  std::optional<std::vector<capability>> only_gpus;
  std::vector<std::string> warnings;
  // Each error names a source that could not be compared.
  std::vector<util::finding> errors;
};

build_difference compare_builds(const compile_db::database& before,
                                const compile_db::database& after,
                                const std::optional<std::vector<capability>>& only_gpus,
                                const policy::policy& rules = {});

}  // namespace smfit::diff
