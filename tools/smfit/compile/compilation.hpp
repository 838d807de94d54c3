// Compiles one source by nvcc's own steps. preprocess() comes first, and then one of the three ways
// on. They throw step_failed as nvcc would fail, and util::error where plain nvcc must do it.
#pragma once

#include <string>
#include <vector>

#include "compile/cubins.hpp"
#include "compile/passes.hpp"

namespace smfit::compile {

class compilation {
 public:
  compilation(workspace& space, step_store& stored, const choices& chosen);

  void preprocess();
  // Returns a digest of the compiler's release, its flags and all the text that it reads. It is the
  // same in another checkout, where `folders` have other paths.
  std::string inputs(std::vector<std::string> folders) const;

  // Writes the object. `known` is asked only if the store does not have the whole object.
  void make_object(const std::function<std::optional<known_repeats>()>& known,
                   compile_outcome& outcome);
  // Makes the images and no object, and returns what repeats.
  known_repeats make_images();
  void run_front_ends(const std::vector<std::size_t>& chosen_passes);

  const passes& device_passes() const { return passes_; }
  const cubins& images() const { return cubins_; }

 private:
  lookup look_up_object();
  std::size_t rank_for_object(const std::string& bytes, bool has_debug_information) const;
  void describe(compile_outcome& outcome) const;

  workspace& space_;
  step_store& stored_;
  const nvcc::recipe& recipe_;
  choices chosen_;
  std::vector<program::text_digests> pass_texts_;
  program::text_digests host_text_;
  passes passes_;
  cubins cubins_;
};

}  // namespace smfit::compile
