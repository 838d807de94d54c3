// Writes a measured file for one build, or checks it against that build.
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
  void write(const std::vector<survey>& surveys) const;

  source_check check(const source& file, trial_runner& trials) const;

 private:
  std::string name_of(const source& file) const;
  // Returns the entries of the source's own target, or else of any.
  std::vector<const compile::measured_entry*> entries_of(const source& file) const;

  std::string path_;
  std::string build_folder_;
  std::vector<compile::measured_entry> entries_;
};

}  // namespace smfit::measure
