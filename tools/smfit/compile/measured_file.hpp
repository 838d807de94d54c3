// The file that `smfit measure --write` makes, and `smfit compile --measured` reads. See
// docs/measure.md.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compile/findings.hpp"
#include "util/json.hpp"

namespace smfit::compile {

struct entry {
  // "13.0"
  std::string toolkit;
  // From the file's folder, or "<build>/..." for a generated source.
  std::string source;
  std::string target;
  std::vector<image> images;
  findings found;
  // See proof_of(). Empty for an entry of version 1.
  std::string proof;
};

// It covers the findings too, so that an entry which was edited or badly merged matches nothing.
std::string proof_of(const std::string& inputs, const findings& found);

// The folders whose paths are no part of the inputs: the project's, and the one that nvcc runs in.
std::vector<std::string> movable_folders(const std::string& measured_file,
                                         const std::string& source, const std::string& directory);

struct measured_file {
  std::vector<entry> entries;
  // It was empty, or had the marks of a conflict.
  bool needs_mending = false;
};

// Both versions. These throw util::error.
measured_file parse_measured_file(std::string_view text);
measured_file read_measured_file(const std::string& path);
std::string measured_file_text(std::vector<entry> entries);

// The fields programs, twins and quiet.
void add_findings(util::json& object, const findings& found);
findings findings_in(const util::json& object);

}  // namespace smfit::compile
