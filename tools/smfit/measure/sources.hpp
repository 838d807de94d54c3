// A build's CUDA sources, as it compiles them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/compile_db/database.hpp"

namespace smfit::measure {

// A file as one target compiles it.
struct source {
  std::string path;
  // The name is for messages.
  std::string name;
  std::string target;
  std::vector<image> images;
  // There is one for each configuration, without options such as --keep and --threads.
  std::vector<compile_db::compile> compiles;
  // Whether smfit planned it, so that its prelude checks the architectures.
  bool is_planned = false;
  // The compiler's release, such as "13.0".
  std::string toolkit;

  std::vector<architecture> passes() const { return compile_db::passes_of(images); }
};

// Returns the sources in the order of their names. It asks each compiler for its version. Throws
// util::error.
std::vector<source> sources_of(const compile_db::database& build,
                               const std::optional<std::string>& only_target);

// Returns the names, with the target where a file is in several.
std::vector<std::string> labels_of(const std::vector<source>& sources);

}  // namespace smfit::measure
