// Two compile databases and an options file, with a zero byte between them.
#include <cstddef>

#include "cli/diff/output.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace smfit::compile_db;
  std::vector<std::string> parts = smfit::util::split_at({data, size}, {"\0", 1});
  parts.resize(3);
  surroundings outside;
  outside.read_file = [&](const std::string&) { return parts[2]; };
  outside.ask_compiler = [](const compile_entry&, const std::string&) {
    return smfit::parse_images("75").images;
  };
  try {
    const auto found = smfit::diff::compare_builds(parse_database(parts[0], outside),
                                                   parse_database(parts[1], outside), std::nullopt);
    smfit::cli::as_text(found, false);
    smfit::cli::as_text(found, true);
    smfit::cli::as_json(found);
  } catch (const smfit::util::error&) {
    return 0;
  }
  return 0;
}
