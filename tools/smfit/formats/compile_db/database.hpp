// Reads the nvcc compiles out of a compile_commands.json. Failures are thrown as util::error.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "nvcc/invocation.hpp"
#include "smfit/arch.hpp"

namespace smfit::compile_db {

// An entry is one run of nvcc on a CUDA source. Paths are absolute, with no "." or ".." in them.
struct compile_entry {
  std::string directory;
  std::string source;
  // The output is empty if neither the entry nor its command names one.
  std::string output;
  // These two are empty outside CMake, and the second also without a multi-config generator.
  std::string target;
  std::string configuration;
  // The run is as nvcc::recorded_compile() returns it.
  nvcc::invocation run;
  // The images are sorted, and have no repeats.
  std::vector<image> images;
  bool is_clang = false;
};

struct database {
  // The path is that of the compile_commands.json.
  std::string path;
  // These two come from CMakeCache.txt, or else are the deepest folders that hold all sources and
  // all directories.
  std::string source_folder;
  std::string build_folder;
  // The compiles are in the file's order.
  std::vector<compile_entry> compiles;
  // The warnings are sentences, such as of CUDA sources that another compiler builds.
  std::vector<std::string> warnings;
  // These .cu files have a compiler that smfit does not know, so their GPUs are unknown.
  std::vector<std::string> unknown_sources;
};

// All that the reader needs besides the database's own text.
struct surroundings {
  // A relative "directory" starts from this folder.
  std::string folder = "/";
  nvcc::file_reader read_file;
  // This returns the images of a word as nvcc::image_source does. For clang, the word is one
  // architecture, such as sm_80.
  std::function<std::vector<image>(const compile_entry&, const std::string& word)> ask_compiler;
};

// Whether the path is one for read_database(): a .json file, or a folder with CMake's files.
bool is_build(const std::string& path);

// Takes a build folder, or the file itself. It is an error if nvcc compiles nothing in it.
database read_database(const std::string& path);

database parse_database(std::string_view text, const surroundings& outside);

// Returns a short name that is the same in another checkout: "src/a.cu" below the source folder,
// "<build>/a.cu" below the build folder, and otherwise the path.
std::string source_name(const database& build, const std::string& source);

// Returns the virtual architectures, in order. nvcc's front end runs once for each.
std::vector<architecture> passes_of(const std::vector<image>& images);

}  // namespace smfit::compile_db
