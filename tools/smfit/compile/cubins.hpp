// Turns the passes' PTX into the object's fatbin. It runs ptxas, leaves out repeats where that is
// asked for, and runs fatbinary.
#pragma once

#include <string>
#include <vector>

#include "compile/passes.hpp"

namespace smfit::compile {

// Images are given by their place in the recipe.
class cubins {
 public:
  cubins(workspace& space, step_store& stored, const passes& made, const choices& chosen)
      : space_(space), stored_(stored), passes_(made), chosen_(chosen) {}

  // Returns the step after which the images are chosen. The twins that `known` has are taken on
  // trust, and not assembled.
  graph::node add_to(graph& steps, const known_repeats* known);
  // Writes the fatbin to the output of `step`, which is a run of fatbinary.
  void pack(nvcc::step step);

  // Each image has the one that takes its place, which may be itself.
  const std::vector<image>& stand_ins() const { return stand_ins_; }
  keeps_images kept() const { return kept_; }
  const std::vector<std::pair<architecture, architecture>>& twins() const { return twins_; }

 private:
  const nvcc::packed_image& image_at(std::size_t place) const {
    return space_.recipe().images[place];
  }
  bool drops() const { return chosen_.drops_repeats && kept_ == keeps_images::no; }
  bool is_known_twin(const nvcc::assembly& step) const;
  void assemble(const nvcc::assembly& step);
  void make(const nvcc::step& step);
  std::string cubin_of(std::size_t place, architecture target);
  bool are_twins(std::size_t lower, architecture target, std::size_t higher);
  void choose_images();

  workspace& space_;
  step_store& stored_;
  const passes& passes_;
  choices chosen_;
  keeps_images kept_ = keeps_images::no;
  bool knows_twins_ = false;
  std::vector<std::pair<architecture, architecture>> twins_;
  std::vector<image> stand_ins_;
};

}  // namespace smfit::compile
