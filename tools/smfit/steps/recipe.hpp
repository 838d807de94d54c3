// The steps by which nvcc compiles one source to an object, as its dry run prints them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "smfit/arch.hpp"
#include "util/error.hpp"
#include "util/version.hpp"

namespace smfit::steps {

// The compile is one for plain nvcc. The message says why, as a clause.
struct not_for_us : util::error {
  using util::error::error;
};

struct step {
  // For the shell, which is how nvcc runs it.
  std::string line;
  std::string output;
  // Among nvcc's steps. Messages are shown in that order.
  std::size_t place = 0;
};

struct pass {
  architecture arch;
  step preprocess;
  // cicc. Its output is PTX.
  step compile;
  // The other files of cicc. The last stays empty until its front end is done.
  std::string witness;
  std::string stub;
  std::string front_end_mark;
  // Its options, less the architecture and the paths.
  std::string flags;
};

// A run of ptxas. With no output, it only checks the PTX.
struct assembly : step {
  std::size_t pass = 0;
  architecture target;
};

struct packed_image {
  // As the built file has it, and with the pass's architecture as its source.
  image code;
  std::size_t pass = 0;
  // For a cubin.
  std::optional<std::size_t> assembly;
  // Its option of fatbinary.
  std::string option;
};

struct recipe {
  // NAME=value
  std::vector<std::string> variables;
  // nvcc's own warnings.
  std::string notices;
  // As nvcc was given it.
  std::string source;
  util::version release;
  // "13.0.88"
  std::string build;
  // In numeric order.
  std::vector<pass> passes;
  // Those of the passes, and that of the host, in nvcc's order.
  std::vector<step> preprocessing;
  std::string host_text;
  // Empty if none is wanted.
  std::string dependency_file;
  step host_front_end;
  std::vector<assembly> assemblies;
  // In numeric order.
  std::vector<packed_image> images;
  step pack;
  step host_compile;
  bool is_relocatable = false;
  bool records_lines = false;

  std::vector<image> codes() const;
};

// `folder` is the dry run's --keep-dir. Throws not_for_us unless it knows every step.
recipe read_recipe(std::string_view dry_run, const std::string& folder);

// "120a"
std::string nvcc_name(architecture arch);

// With every `from` replaced.
std::string replaced(const std::string& text, std::string_view from, std::string_view to);

// As one word of a line.
std::string for_shell(const std::string& word);

}  // namespace smfit::steps
