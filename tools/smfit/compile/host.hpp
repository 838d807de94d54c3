// Runs the host compiler's step. It needs the fatbin only as data, so it is run with an empty one,
// and the real one is put into the object afterwards. Then it can run beside the optimizer, and its
// stored result outlasts an edit inside a kernel.
#pragma once

#include <string>

#include "compile/step_store.hpp"

namespace smfit::compile {

class host_step {
 public:
  host_step(workspace& space, step_store& stored);

  // False if the step has a flag that smfit does not know, such as -flto or --coverage. It may then
  // read or write more files, so it runs last, as under nvcc, and is not stored.
  bool runs_apart() const { return runs_apart_; }
  bool has_debug_information() const { return has_debug_information_; }
  // Returns the run of fatbinary whose output this step needs.
  nvcc::step packing() const;

  // These two are for a step that runs apart. The second returns the object's bytes.
  void compile_without_images(const std::string& stub);
  std::string object_with_images() const;
  // Whether the step has read a file that no preprocessed text shows, as with `.incbin`.
  bool reads_other_files() const { return reads_other_files_; }

  // This one is for any other step, and writes the object.
  void compile_with_images(const std::string& stub);

 private:
  nvcc::step with_own_files(const std::string& stub) const;

  workspace& space_;
  step_store& stored_;
  // The step has its files in a folder of their own, since cicc goes on writing the stub.
  std::string folder_;
  bool runs_apart_ = true;
  bool has_debug_information_ = false;
  bool reads_other_files_ = false;
};

}  // namespace smfit::compile
