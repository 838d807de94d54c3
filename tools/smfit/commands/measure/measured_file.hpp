// The file that --write makes and MEASURED reads. See docs/measured.md.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "commands/measure/sources.hpp"

namespace smfit::measure {

struct record {
  // From the file's folder, or "<build>/..." for a generated source.
  std::string source;
  std::string target;
  std::vector<image> images;
  // For each image, the one that takes its place: usually, and where a pass gives only one cubin.
  std::vector<image> merged;
  std::vector<image> pruned;
  bool has_cub = false;
  // Empty where nothing is replaced.
  std::string inputs;

  bool replaces_anything() const { return merged != images || pruned != images; }
  // Those that take part in a replacement.
  std::vector<architecture> passes_relied_on() const;
};

class measured_file {
 public:
  // Throws cli::error, also if the file is absent and `must_exist`.
  measured_file(const std::string& path, const compile_db::database& build, bool must_exist);

  // Null if the file does not cover it.
  const record* find(const source& file) const;
  // These are all that the file then has for their toolkits. Other toolkits stay.
  void replace(const std::vector<source>& sources, std::vector<record> records);
  void write() const;

 private:
  std::string name_of(const source& file) const;

  std::string path_;
  std::string build_folder_;
  std::map<std::string, std::vector<record>> toolkits_;
};

}  // namespace smfit::measure
