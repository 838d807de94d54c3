// The difference between two builds' compiles, and its three forms.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "check/policy/policy.hpp"
#include "cli/diff/gpu_changes.hpp"
#include "cli/diff/matching.hpp"
#include "formats/compile_db/database.hpp"

namespace smfit::diff {

struct build_totals {
  std::size_t compiles = 0;
  std::size_t passes = 0;
  std::size_t images = 0;
  // Each is a run of the assembler.
  std::size_t cubins = 0;
};

struct source_difference {
  match source;
  std::vector<gpu_change> gpus;
};

struct build_difference {
  // Those whose images differ.
  std::vector<source_difference> sources;
  std::size_t unchanged = 0;
  build_totals before;
  build_totals after;
  // The number of sources in which each GPU loses its code.
  std::map<capability, std::size_t> losses;
  // The GPUs that were asked for, if not all were judged.
  std::optional<std::vector<capability>> only_gpus;
  std::vector<std::string> warnings;
};

build_difference compare_builds(const compile_db::database& before,
                                const compile_db::database& after,
                                const std::optional<std::vector<capability>>& only_gpus,
                                const policy::policy& rules = {});

std::string as_text(const build_difference& found);
std::string as_markdown(const build_difference& found);
std::string as_json(const build_difference& found);

}  // namespace smfit::diff
