// One source, compiled by nvcc's own steps. Its parts are called in the order in which they stand.
// They throw steps::step_failed as nvcc would fail, and util::error where plain nvcc must do it.
#pragma once

#include <string>
#include <vector>

#include "sharing/cubins.hpp"
#include "sharing/passes.hpp"

namespace smfit::sharing {

class compilation {
 public:
  compilation(steps::runner& runner, const choices& chosen);

  // Whether any two passes may share, or any two cubins be twins.
  bool may_gain() const;

  void preprocess();
  // A digest of the compiler, its flags and all the text that it reads. It is the same in another
  // checkout, where `folders` have other paths.
  std::string inputs(std::vector<std::string> folders) const;

  // `seed` tells this object's names from those of the other objects in a link.
  void run_host_front_end(const std::string& seed);
  passes& device_passes() { return passes_; }
  void compile_device_code(const findings* known);

  const findings& found() const { return found_; }
  // For each image of the recipe.
  const std::vector<image>& stand_ins() const { return stand_ins_; }
  // Why no image is dropped, as a clause. Empty if they may be.
  const std::string& kept_because() const { return kept_because_; }

  void pack();
  void write_object();
  double seconds_saved() const { return passes_.seconds_saved() + cubins_.seconds_saved(); }

 private:
  std::string reason_to_keep() const;

  steps::runner& runner_;
  const steps::recipe& recipe_;
  choices chosen_;
  passes passes_;
  cubins cubins_;
  findings found_;
  std::vector<image> stand_ins_;
  std::string kept_because_;
};

}  // namespace smfit::sharing
