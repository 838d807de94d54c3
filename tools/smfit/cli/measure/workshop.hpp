// Runs a build's compiles in temporary folders, and keeps the answers from one run to the next.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/measure/sources.hpp"
#include "sharing/compilation.hpp"
#include "util/json.hpp"

namespace smfit::measure {

// It holds what nvcc said.
struct compile_failure : util::error {
  using util::error::error;
};

// What the sources of one run share.
struct bench {
  // Several threads and programs may use it at once.
  std::string cache_folder;
  // The measured file, or where it would be.
  std::string measured_path;
  bool thorough = false;
};

// One compile, preprocessed.
class trial {
 public:
  trial(steps::runner& runner, const bench& settings, const compile_db::compile& entry,
        bool& has_compiled);

  const steps::recipe& steps() const { return runner_.steps(); }
  const std::string& inputs() const { return inputs_; }
  // Ready for its device passes.
  sharing::compilation& started();
  // From the cache, or else from `work`.
  util::json answer(const std::string& question, const std::function<util::json()>& work);

  // The first kernel or other name that differs, in an object. Null if they have one program.
  util::json difference(architecture one, architecture other);

 private:
  std::size_t place_of(architecture pass) const;

  steps::runner& runner_;
  const bench& settings_;
  sharing::compilation work_;
  std::string inputs_;
  bool is_started_ = false;
  bool& has_compiled_;
};

// For one source.
class workshop {
 public:
  explicit workshop(const bench& settings) : settings_(settings) {}

  // Compiles it for these images. Throws compile_failure and steps::not_for_us.
  void try_out(const compile_db::compile& entry, const std::vector<image>& images,
               const std::function<void(trial&)>& use);
  // Whether the cache did not have all answers.
  bool has_compiled() const { return has_compiled_; }

 private:
  const bench& settings_;
  bool has_compiled_ = false;
};

// smfit/measure in the user's cache folder.
std::string usual_cache_folder();

}  // namespace smfit::measure
