// `smfit measure --write` makes a measured file, and `smfit compile --measured` reads it. See
// docs/measure.md.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compile/choices.hpp"
#include "util/json.hpp"

namespace smfit::compile {

struct measured_entry {
  // The toolkit is a release such as "13.0".
  std::string toolkit;
  // The path is from the file's folder, or is "<build>/..." for a generated source.
  std::string source;
  std::string target;
  std::vector<image> images;
  known_repeats repeats;
  // The proof is that of proof_of(), and is empty for an entry of version 1.
  std::string proof;
};

// A proof covers the repeats too, so that an entry which was edited or badly merged matches
// nothing.
std::string proof_of(const std::string& inputs, const known_repeats& repeats);

// Returns the folders whose paths are no part of the inputs: the project's, and the one that nvcc
// runs in.
std::vector<std::string> movable_folders(const std::string& measured_file,
                                         const std::string& source, const std::string& directory);

struct measured_file {
  std::vector<measured_entry> entries;
  // Whether the file was empty, or had the marks of a conflict.
  bool needs_mending = false;
};

// These read both versions, and throw util::error.
measured_file parse_measured_file(std::string_view text);
measured_file read_measured_file(const std::string& path);
std::string measured_file_text(std::vector<measured_entry> entries);

// These write and read the fields `programs`, `twins` and `quiet`.
void add_repeats(util::json& object, const known_repeats& repeats);
known_repeats repeats_in(const util::json& object);

}  // namespace smfit::compile
