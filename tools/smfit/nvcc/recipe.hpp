// A recipe has the steps by which nvcc compiles one source to an object, as its dry run prints
// them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nvcc/invocation.hpp"
#include "nvcc/not_for_us.hpp"

namespace smfit::nvcc {

enum class tool : unsigned char {
  preprocessor,
  cudafe,
  cicc,
  ptxas,
  fatbinary,
  host_compiler,
  // This one stands for a whole compile that smfit has left to nvcc.
  nvcc,
};

struct step {
  tool kind = tool::nvcc;
  word_list words;
  // These two paths are among the words. fatbinary has no one input, and a run of ptxas that only
  // checks PTX has no output.
  std::string input = {};
  std::string output = {};
  // Only the step of a pass or of a cubin has an architecture.
  std::optional<architecture> arch = {};
  // The place is the step's among nvcc's own. Messages are shown in that order.
  std::size_t place = 0;

  // Returns the value of an option, or else nothing.
  std::string value(std::string_view name) const;
  // Changes the value of an option that the step has.
  void set_value(std::string_view name, const std::string& value);
  void set_input(const std::string& path);
  void set_output(const std::string& path);
};

struct pass {
  architecture arch;
  step preprocess;
  // This run of cicc has a front end and an optimizer, and gives PTX.
  step compile;

  // The front end writes these two files, and then closes the third.
  std::string witness() const { return compile.value("--gen_device_file_name"); }
  std::string stub() const { return compile.value("--stub_file_name"); }
  std::string front_end_mark() const { return compile.value("--gen_c_file_name"); }
};

struct assembly : step {
  std::size_t pass = 0;
};

struct packed_image {
  // The image is as the built file has it, with the pass's architecture as its source.
  image code;
  std::size_t pass = 0;
  // A cubin has the run of ptxas that makes it.
  std::optional<std::size_t> assembly;
  std::string file;
  // The option is the word of fatbinary that names the image.
  std::string option;
};

struct recipe {
  // Each variable is NAME=value, and is set for every step.
  word_list variables;
  // The notices are nvcc's own warnings.
  std::string notices;
  // The source's path is as nvcc was given it.
  std::string source;
  util::version release;
  // The build is the release with its build number, such as "13.0.88".
  std::string build;
  // Passes and images are in numeric order.
  std::vector<pass> passes;
  std::vector<packed_image> images;
  // The preprocessing of the passes and of the host is in nvcc's order.
  std::vector<step> preprocessing;
  // This is empty if no dependency file is wanted.
  std::string dependency_file;
  step host_front_end;
  std::vector<assembly> assemblies;
  step pack;
  step host_compile;
  bool is_relocatable = false;
  // Whether the images name source lines, as under -lineinfo and -G.
  bool records_lines = false;
  bool has_device_debug = false;

  std::vector<image> codes() const;
  std::string variable(const std::string& name) const;
};

// `folder` is the dry run's --keep-dir. Throws not_for_us unless it knows every step.
recipe read_recipe(std::string_view dry_run, const std::string& folder);

}  // namespace smfit::nvcc
