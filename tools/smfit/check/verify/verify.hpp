// Runs the checks of VERIFY after a link.
#pragma once

#include <string>
#include <vector>

#include "util/finding.hpp"

namespace smfit::verify {

struct request {
  std::string plan_path;
  std::string target;
  std::string configuration;
  // This file lists the inputs of the link, and its result.
  std::string listing_path;
  std::string cuobjdump;
  // The check runs by default, so what was wrong without smfit too is only a warning.
  bool is_unasked = false;
  bool allows_mixed_link = false;
};

struct results {
  std::vector<util::finding> failures;
  std::vector<util::finding> warnings;
};

// Throws util::error if the file cannot be checked.
results check_link(const request& asked);

}  // namespace smfit::verify
