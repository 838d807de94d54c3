// Measures or checks all sources of a build. Failures are thrown as util::error.
#pragma once

#include "measure/recorded.hpp"

namespace smfit::measure {

struct request {
  std::string build;
  std::optional<std::string> only_target;
  // The measured file is the one to write or to check, and is empty if there is none.
  std::string measured_file;
  std::optional<std::string> store_folder;
  bool is_thorough = false;
  unsigned threads = 1;
  // This hears of each source that had to be compiled, from the thread that compiled it.
  std::function<void(const source& file, std::size_t finished, std::size_t total)> on_compiled;
};

// The results point into the measurement.
class measurement {
 public:
  explicit measurement(request asked);

  const compile_db::database& build() const { return build_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

  // Writes the measured file too, if one is named.
  std::vector<survey> survey_all() const;
  // Holds the sources against the measured file, or without one looks for code that a GPU loses.
  std::vector<source_check> check_all() const;

 private:
  template <class Result, class Work>
  std::vector<Result> for_each_source(const Work& work) const;

  request request_;
  compile_db::database build_;
  std::vector<source> sources_;
  trial_settings settings_;
  std::vector<std::string> warnings_;
};

}  // namespace smfit::measure
