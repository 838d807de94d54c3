// Reads a database on this machine, with its files and its compiler's dry run.
#include <map>

#include "formats/compile_db/clang_command.hpp"
#include "formats/compile_db/database.hpp"
#include "nvcc/architectures.hpp"
#include "nvcc/options.hpp"
#include "os/process.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/paths.hpp"
#include "util/text.hpp"

namespace smfit::compile_db {
namespace {

std::vector<image> images_of_dry_run(const os::process& dry_run) {
  const std::string said = os::run(dry_run).output;
  std::vector<image> images = nvcc::images_in_dry_run(said);
  if (images.empty()) {
    const std::vector<std::string> lines = util::split_at(said, "\r\n");
    throw util::error("its flags leave the architectures to the compiler, and `" +
                      util::join(dry_run.words, " ") + "` does not tell them" +
                      (lines.empty() ? "" : ": " + lines.back()));
  }
  return images;
}

// A copy of the database in another build folder must not take that folder's cache.
void take_folders_from_cache(database& build) {
  const std::string cache = util::folder_of(build.path) + "/CMakeCache.txt";
  if (!util::file_exists(cache)) {
    return;
  }
  std::map<std::string, std::string> values;
  for (const std::string& line : util::split_at(nvcc::text_of_file(cache), "\r\n")) {
    values[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
  }
  const std::string& binary = values["CMAKE_CACHEFILE_DIR:INTERNAL"];
  const std::string& source = values["CMAKE_HOME_DIRECTORY:INTERNAL"];
  if (!binary.empty() && !source.empty() && util::path_below(binary, build.build_folder)) {
    build.build_folder = util::absolute_path("/", binary);
    build.source_folder = util::absolute_path("/", source);
  }
}

database read_database_file(const std::string& file) {
  const std::string text = nvcc::text_of_file(file);
  std::map<std::vector<std::string>, std::vector<image>> answers;
  bool asked_for_native = false;
  const auto ask = [&](const compile_entry& entry, const std::string& word) {
    asked_for_native = asked_for_native || word == "native";
    const os::process dry_run =
        entry.is_clang ? clang_dry_run_for(entry, word) : nvcc::dry_run_for(entry.run, word);
    std::vector<image>& images = answers[dry_run.words];
    return images.empty() ? images = images_of_dry_run(dry_run) : images;
  };
  const std::string folder =
      util::real_path(file.find('/') == std::string::npos ? "." : util::folder_of(file));
  database build = parse_database(text, {folder, nvcc::text_of_file, ask});
  if (build.compiles.empty()) {
    throw util::error(
        "nvcc compiles no CUDA source in it. FindCUDA and custom commands leave no entry there: "
        "for such a build, give `smfit diff` the built files");
  }
  if (asked_for_native) {
    build.warnings.emplace_back(
        "-arch=native is read as the GPUs of this machine, or nvcc's default if it has none");
  }
  build.path = util::absolute_path(folder, util::file_name(file));
  take_folders_from_cache(build);
  return build;
}

}  // namespace

bool is_build(const std::string& path) {
  return ends_with(path, ".json") || util::file_exists(path + "/compile_commands.json") ||
         util::file_exists(path + "/CMakeCache.txt");
}

database read_database(const std::string& path) {
  std::string file = path;
  if (util::is_folder(path)) {
    file += path.back() == '/' ? "compile_commands.json" : "/compile_commands.json";
    if (!util::file_exists(file)) {
      throw util::error(path + " has no compile_commands.json. Configure it with " +
                        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON, for Ninja or Makefiles.");
    }
  }
  return util::naming_errors(file, [&] { return read_database_file(file); });
}

}  // namespace smfit::compile_db
