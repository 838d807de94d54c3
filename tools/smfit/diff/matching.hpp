// Finds each compile of one build in another, which may be of another checkout.
#pragma once

#include <string>
#include <vector>

#include "formats/compile_db/database.hpp"

namespace smfit::diff {

// A source, or with `target` one of several compiles of it. Either side may have no compile.
struct match {
  std::string name;
  // The name that it had before, if that is another.
  std::string old_name;
  std::string target;
  std::string configuration;
  // All the images of that side's compiles.
  std::vector<image> before;
  std::vector<image> after;
};

// Sorted by name.
std::vector<match> match_compiles(const compile_db::database& before,
                                  const compile_db::database& after);

}  // namespace smfit::diff
