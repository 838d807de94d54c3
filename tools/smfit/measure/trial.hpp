// Runs a build's compiles in temporary folders, and keeps the answers in the store.
#pragma once

#include <functional>
#include <string>

#include "compile/compilation.hpp"
#include "measure/sources.hpp"
#include "util/json.hpp"

namespace smfit::measure {

// The message holds what nvcc said.
struct compile_failure : util::error {
  using util::error::error;
};

// All sources of one run share these settings.
struct trial_settings {
  store::settings store;
  // This is the path of the measured file, or where that would be.
  std::string measured_path;
  // Whether everything is compiled again, whatever the store has.
  bool is_thorough = false;
};

struct comparison {
  bool have_one_key = false;
  std::optional<program::difference> first_difference;
  // This phrase says what may differ though the keys do not.
  std::string obstacle;
};

// A trial is one compile, which has been preprocessed.
class trial {
 public:
  trial(compile::workspace& space, const trial_settings& settings,
        const compile_db::compile_entry& entry);

  const nvcc::recipe& recipe() const { return space_.recipe(); }
  const std::string& inputs() const { return inputs_; }
  compile::compilation& work() { return work_; }
  // Returns the runs and the lookups up to now.
  compile::compile_outcome so_far() const;
  bool has_compiled() const { return has_compiled_; }

  // Returns the stored answer, or else that of `find_out`.
  util::json answer(const std::string& question, const std::function<util::json()>& find_out);
  comparison compare(architecture first, architecture second);

 private:
  std::size_t place_of(architecture pass) const;

  compile::workspace& space_;
  bool is_thorough_;
  store::result_store results_;
  compile::step_store steps_;
  compile::compilation work_;
  std::string inputs_;
  bool has_compiled_ = false;
};

// A runner makes the trials of one source.
class trial_runner {
 public:
  explicit trial_runner(const trial_settings& settings) : settings_(settings) {}

  // Throws compile_failure and nvcc::not_for_us.
  void try_out(const compile_db::compile_entry& entry, const std::function<void(trial&)>& use);
  // Whether the store did not have all answers.
  bool has_compiled() const { return has_compiled_; }

 private:
  const trial_settings& settings_;
  bool has_compiled_ = false;
};

}  // namespace smfit::measure
