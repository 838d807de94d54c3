// Finds where a GPU runs an older pass, though the source has newer code for it. This is --check
// with no file.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "measure/problems.hpp"

namespace smfit::measure {

class lost_code_finder {
 public:
  // Reads the build's smfit-plan.json, if it has one. Throws util::error.
  lost_code_finder(const compile_db::database& build, const std::vector<source>& sources);

  source_check check(const source& file, trial_runner& trials) const;

 private:
  std::vector<capability> gpus_of(const source& file) const;
  architecture own_pass(capability gpu, architecture loaded) const;

  // These are the images of all sources.
  std::vector<image> images_;
  // By target and path, these are the GPUs that the plan wants a source for.
  std::map<std::pair<std::string, std::string>, std::vector<capability>> served_;
};

}  // namespace smfit::measure
