// The part of the reader that touches this machine: files, and nvcc's dry run.
#include <map>

#include "formats/compile_db/database.hpp"
#include "nvcc/options.hpp"
#include "os/process.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/paths.hpp"
#include "util/text.hpp"
#include "util/words.hpp"

namespace smfit::compile_db {
namespace {

std::vector<std::string> clang_dry_run_command(const compile& entry, const std::string& arch) {
  std::vector<std::string> command{entry.run.command.front(), "-###", "--cuda-gpu-arch=" + arch};
  for (const std::string& word : entry.run.command) {
    if (nvcc::is_any(word, {"--offload-new-driver", "--no-offload-new-driver"})) {
      command.push_back(word);
    }
  }
  command.insert(command.end(), {"-nocudainc", "-nocudalib", "-c", "-x", "cuda", "-"});
  return command;
}

std::vector<std::string> dry_run_command(const compile& entry, const std::string& word) {
  if (entry.is_clang) {
    return clang_dry_run_command(entry, word);
  }
  std::vector<std::string> command{entry.run.command.front(), "--dryrun", "-c", "smfit.cu"};
  if (!word.empty()) {
    command.push_back("-arch=" + word);
  }
  // Even a dry run starts the host compiler.
  if (const auto host = nvcc::last_value(entry.run.command, {"-ccbin", "--compiler-bindir"})) {
    command.push_back("-ccbin=" + *host);
  }
  return command;
}

std::vector<image> images_of_dry_run(const std::vector<std::string>& command) {
  const std::string said =
      os::run({command, "", {"NVCC_PREPEND_FLAGS=", "NVCC_APPEND_FLAGS="}}).output;
  std::vector<image> images = nvcc::images_in_dry_run(said);
  if (images.empty()) {
    const std::vector<std::string> lines = util::split_at(said, "\r\n");
    throw util::error("its flags leave the architectures to the compiler, and `" +
                      util::join(command, " ") + "` does not tell them" +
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
  const auto ask = [&](const compile& entry, const std::string& word) {
    asked_for_native = asked_for_native || word == "native";
    const std::vector<std::string> command = dry_run_command(entry, word);
    std::vector<image>& images = answers[command];
    return images.empty() ? images = images_of_dry_run(command) : images;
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
  return (path.size() > 5 && path.compare(path.size() - 5, 5, ".json") == 0) ||
         util::file_exists(path + "/compile_commands.json") ||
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
  try {
    return read_database_file(file);
  } catch (const util::error& problem) {
    throw util::error(file + ": " + problem.what());
  }
}

}  // namespace smfit::compile_db
