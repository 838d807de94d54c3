#include "formats/compile_db/database.hpp"

#include "formats/compile_db/clang_command.hpp"
#include "nvcc/architectures.hpp"
#include "nvcc/recorded_command.hpp"
#include "util/error.hpp"
#include "util/json.hpp"
#include "util/paths.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"
#include "util/words.hpp"

namespace smfit::compile_db {
namespace {

std::vector<std::string> command_of(const util::json& entry, const std::string& directory) {
  const util::json* arguments = entry.find("arguments");
  if (arguments == nullptr) {
    return util::split_words(entry["command"].string(), util::is_windows_path(directory)
                                                            ? util::quoting::windows
                                                            : util::quoting::shell);
  }
  return util::transformed(arguments->array(), &util::json::string);
}

// Completes the entry. Returns nothing unless nvcc compiles its source as CUDA.
std::optional<compile_entry> read_nvcc_command(compile_entry entry, const nvcc::word_list& command,
                                               const surroundings& outside) {
  const auto run =
      nvcc::recorded_compile(command, entry.directory, entry.source, outside.read_file);
  if (!run) {
    return std::nullopt;
  }
  entry.run = *run;
  if (const auto output = nvcc::output_of(run->command)) {
    entry.output = util::absolute_path(entry.directory, *output);
  }
  entry.images = nvcc::images_of(
      run->command, [&](const std::string& word) { return outside.ask_compiler(entry, word); });
  return entry;
}

// Whether the command compiles its source for AMD's GPUs, or as host code.
bool makes_no_cuda_code(const std::vector<std::string>& command) {
  const std::string line = ' ' + util::join(command, " ") + ' ';
  const auto has = [&line](const char* text) { return util::contains(line, text); };
  const bool is_for_nvidia = has("=sm_") || has("=compute_") || has("-cuda ");
  return !is_for_nvidia &&
         (has("-arch=gfx") || has(" -x hip ") || has(" -x c++ ") || has(" -x c "));
}

// CMake writes objects to CMakeFiles/<target>.dir/[<configuration>/], and defines CMAKE_INTDIR
// where it has several configurations.
void name_target(compile_entry& entry) {
  const std::vector<std::string> folders = util::split_at(entry.output, "/");
  for (std::size_t at = 1; at < folders.size() && entry.target.empty(); ++at) {
    const std::size_t dot = folders[at].rfind('.');
    if (folders[at - 1] == "CMakeFiles" && dot != std::string::npos &&
        folders[at].substr(dot) == ".dir") {
      entry.target = folders[at].substr(0, dot);
    }
  }
  constexpr std::string_view macro = "-DCMAKE_INTDIR=";
  for (const std::string& word : entry.run.command) {
    if (starts_with(word, macro)) {
      entry.configuration = util::join(util::split_at(word.substr(macro.size()), "\"\\"), "");
    }
  }
}

// Returns the deepest folder that holds all the folders.
std::string folder_over(const std::vector<std::string>& folders) {
  std::string common = folders.empty() ? "/" : folders.front();
  for (const std::string& folder : folders) {
    common = util::common_folder(common, folder);
  }
  return common;
}

void infer_folders(database& build, const std::vector<std::string>& directories,
                   const std::vector<std::string>& sources) {
  build.build_folder = folder_over(directories);
  std::vector<std::string> folders;
  for (const std::string& source : sources) {
    if (!util::path_below(build.build_folder, source)) {
      folders.push_back(util::folder_of(source));
    }
  }
  build.source_folder = folders.empty() ? build.build_folder : folder_over(folders);
}

}  // namespace

database parse_database(std::string_view text, const surroundings& outside) {
  const util::json entries = util::json::parse(text);
  database build;
  std::vector<std::string> directories;
  std::vector<std::string> sources;
  std::vector<std::string> foreign;
  for (const util::json& entry : entries.array()) {
    std::string where = "entry " + std::to_string(sources.size() + 1);
    try {
      compile_entry bare_entry;
      bare_entry.directory = util::absolute_path(outside.folder, entry["directory"].string());
      bare_entry.source = util::absolute_path(bare_entry.directory, entry["file"].string());
      if (const util::json* output = entry.find("output")) {
        bare_entry.output = util::absolute_path(bare_entry.directory, output->string());
      }
      where = bare_entry.source;
      directories.push_back(bare_entry.directory);
      sources.push_back(bare_entry.source);
      const std::vector<std::string> command = command_of(entry, bare_entry.directory);
      std::optional<compile_entry> completed = read_nvcc_command(bare_entry, command, outside);
      if (!completed) {
        completed = read_clang_command(bare_entry, command, outside);
      }
      if (completed) {
        name_target(*completed);
        build.compiles.push_back(std::move(*completed));
      } else if (ends_with(bare_entry.source, ".cu")) {
        foreign.push_back(bare_entry.source);
        if (!makes_no_cuda_code(command)) {
          build.unknown_sources.push_back(bare_entry.source);
        }
      }
    } catch (const util::error& problem) {
      throw util::error(where + ": " + problem.what());
    }
  }
  if (!foreign.empty()) {
    build.warnings.push_back("left out " + util::counted(foreign.size(), ".cu file") +
                             " that nvcc does not compile as CUDA, such as " + foreign.front());
  }
  infer_folders(build, directories, sources);
  return build;
}

std::string source_name(const database& build, const std::string& source) {
  const auto generated = util::path_below(build.build_folder, source);
  const auto written = util::path_below(build.source_folder, source);
  if (generated && (!written || generated->size() < written->size())) {
    return "<build>/" + *generated;
  }
  return written && build.source_folder != "/" ? *written : source;
}

std::vector<architecture> passes_of(const std::vector<image>& images) {
  return util::sorted(util::transformed(images, &image::source));
}

}  // namespace smfit::compile_db
