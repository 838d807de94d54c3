// Reads the nvcc compiles out of a compile_commands.json. Failures are thrown as util::error.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "nvcc/invocation.hpp"
#include "smfit/arch.hpp"

namespace smfit::compile_db {

// One run of nvcc on a CUDA source. Paths are absolute, with no "." or ".." in them.
struct compile {
  std::string directory;
  std::string source;
  // Empty if neither the entry nor its command names one.
  std::string output;
  // The CMake target and, under a multi-config generator, the configuration. Else empty.
  std::string target;
  std::string configuration;
  // The compiler is a path, or a bare name to look up in PATH. Its arguments have options files
  // spelled out, and the flags of the variables that the command sets, which are then empty.
  nvcc::invocation run;
  // In order, and without repeats.
  std::vector<image> images;
  bool is_clang = false;
};

struct database {
  // The compile_commands.json.
  std::string path;
  // From CMakeCache.txt, or else the deepest folders that hold all sources and all directories.
  std::string source_folder;
  std::string build_folder;
  // In the file's order.
  std::vector<compile> compiles;
  // Sentences for the user, such as of CUDA sources that another compiler builds.
  std::vector<std::string> warnings;
  // These .cu files have a compiler that smfit does not know, so their GPUs are unknown.
  std::vector<std::string> unknown_sources;
};

// All that the reader needs besides the database's own text.
struct surroundings {
  // What a relative "directory" starts from.
  std::string folder = "/";
  // The text of an options or response file.
  std::function<std::string(const std::string& path)> read_file;
  // The images of -arch=all, all-major or native, or of nvcc's default for an empty word. For
  // clang, the word is one architecture, such as sm_80.
  std::function<std::vector<image>(const compile&, const std::string& word)> ask_compiler;
};

// Whether read_database() is the reader for it: a .json file, or a folder with CMake's files.
bool is_build(const std::string& path);

// Takes a build folder, or the file itself. It is an error if nvcc compiles nothing in it.
database read_database(const std::string& path);

database parse_database(std::string_view text, const surroundings& outside);

// A short name that is the same in another checkout: "src/a.cu" below the source folder,
// "<build>/a.cu" below the build folder, and otherwise the path.
std::string source_name(const database& build, const std::string& source);

// The virtual architectures, in order. nvcc's front end runs once for each.
std::vector<architecture> passes_of(const std::vector<image>& images);

}  // namespace smfit::compile_db
