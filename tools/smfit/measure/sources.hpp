// Lists a build's CUDA sources, as it compiles them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/compile_db/database.hpp"

namespace smfit::measure {

// A source is a file as one target compiles it.
struct source {
  std::string path;
  // The label is the name, with the target where the file is in several.
  std::string name;
  std::string label;
  std::string target;
  std::vector<image> images;
  // There is one for each configuration, without options such as --keep and --threads.
  std::vector<compile_db::compile_entry> compiles;
  // Whether smfit planned it, so that its prelude checks the architectures.
  bool is_planned = false;
  // The toolkit is the compiler's release, such as "13.0".
  std::string toolkit;

  std::vector<architecture> passes() const { return compile_db::passes_of(images); }
};

// Returns the sources in the order of their names. It asks each compiler for its version. Throws
// util::error.
std::vector<source> sources_of(const compile_db::database& build,
                               const std::optional<std::string>& only_target);

}  // namespace smfit::measure
