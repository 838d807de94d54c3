// A measured file as it concerns one build: for --write, and for --check with a file.
#pragma once

#include <string>
#include <vector>

#include "compile/measured_file.hpp"
#include "measure/problems.hpp"
#include "measure/survey.hpp"

namespace smfit::measure {

class recorded {
 public:
  // Throws util::error. For writing, the file may be absent, empty or conflicted.
  recorded(const std::string& path, const compile_db::database& build, bool for_writing);

  // Replaces the entries of these sources that have their toolkit and images, and drops those of
  // sources that are gone. The others stay.
  void write(const std::vector<source>& sources, const std::vector<survey>& surveys) const;

  source_check check(const source& file, workshop& shop) const;

 private:
  std::string name_of(const source& file) const;
  // Those of its own target, or else of any.
  std::vector<const compile::entry*> entries_of(const source& file) const;

  std::string path_;
  std::string build_folder_;
  std::vector<compile::entry> entries_;
};

}  // namespace smfit::measure
