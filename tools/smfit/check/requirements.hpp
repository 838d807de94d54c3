// Requirements are what a user asks of a built file.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "check/driver.hpp"
#include "formats/plan_file/plan.hpp"

namespace smfit::check {

struct requirements {
  // These are the entries of --require.
  std::vector<image> entries;
  bool allow_partial = false;
  // Every warning is a failure.
  bool strict = false;
  bool no_jit = false;
  std::optional<named_driver> driver = {};
  std::optional<std::vector<plan_file::planned_target>> plan = {};

  bool any() const { return !entries.empty() || plan; }
  bool depends_on_toolkit() const;
  // Returns the GPUs of the entries and of the plan, and later_gpus if an entry is plain PTX.
  std::vector<capability> gpus(const std::optional<version>& toolkit = {}) const;
  // Adds what a policy requires. A driver that is set already stays.
  void add(const requirements& more);
};

// Returns the GPUs that entries name for a file from this toolkit. A family has only the members
// that the toolkit builds for, as it has in a request.
std::vector<capability> gpus_named(const std::vector<image>& entries,
                                   const std::optional<version>& toolkit);

// Reads a list in any numeric spelling, or of products such as H100. Throws util::error.
std::vector<image> read_gpu_list(std::string_view list);

}  // namespace smfit::check
