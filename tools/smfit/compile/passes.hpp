// Gives each pass its PTX. cicc is paused once its front end has written the witness, and goes on
// to optimize only if neither the store nor a lower pass has that program's PTX.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compile/choices.hpp"
#include "compile/step_store.hpp"
#include "program/program.hpp"

namespace smfit::compile {

class passes {
 public:
  // `texts` has the digests of each pass's preprocessed text, once that is made.
  passes(workspace& space, step_store& stored, const choices& chosen,
         const std::vector<program::text_digests>& texts)
      : space_(space), stored_(stored), chosen_(chosen), texts_(texts), states_(texts.size()) {}

  // Adds the host's front end and every pass. With `known`, no programs are compared.
  void add_to(graph& steps, const known_repeats* known);
  // Adds the host's front end, and only the front ends of these passes, unless they have run.
  void add_front_ends_to(graph& steps, const std::vector<std::size_t>& chosen_passes);

  // These two return what later steps wait for.
  graph::need ptx_of(std::size_t pass) const { return {states_[pass].ptx_step}; }
  std::vector<graph::need> host_text_and_stub() const;

  // The other functions may be called once those steps are done.

  // Returns the host's side of the kernels, which the host's text includes.
  const std::string& stub() const { return states_[stub_pass_].stub; }
  // Returns the module's id if it tells this object from another of the same source, or else
  // nothing.
  std::string id_of_this_object() const;
  // Whether a process's number is in that id, so that no two compiles agree.
  bool has_random_id() const { return !id_of_this_object().empty() && seed().empty(); }
  // Whether some PTX is known only for the text as it stands, with its lines.
  bool depends_on_lines() const;

  std::size_t leader_of(std::size_t pass) const { return states_[pass].leader; }
  // Returns which passes have one program. Twins are found later, from the cubins.
  known_repeats repeats() const;
  // Returns what keeps the pass from being compared, as a phrase, or else nothing.
  std::string obstacle_of(std::size_t pass) const;
  bool have_one_key(std::size_t first, std::size_t second) const;
  std::optional<program::difference> difference(std::size_t first, std::size_t second) const;
  // These CPU times are 0 for what has not run, and has not come from the store.
  double front_end_seconds(std::size_t pass) const { return states_[pass].front_end_seconds; }
  double optimizer_seconds(std::size_t pass) const { return states_[pass].optimizer_seconds; }

 private:
  struct state {
    graph::node cicc_step = 0;
    graph::node ptx_step = 0;
    std::size_t leader = 0;
    bool is_skipped = false;
    bool depends_on_lines = false;
    std::string stub;
    std::optional<program::identity> identity;
    double front_end_seconds = 0;
    double optimizer_seconds = 0;
  };
  struct front_end;

  const nvcc::pass& steps_of(std::size_t pass) const { return space_.recipe().passes[pass]; }
  std::string seed() const;
  void add_host_front_end(graph& steps);
  void add_cicc(graph& steps, std::size_t pass);
  void add_lending(graph& steps, std::size_t pass);
  bool run_cicc(graph& steps, std::size_t pass, const nvcc::step& step);
  bool has_right_id(std::size_t pass) const;
  void identify(graph& steps, std::size_t pass);
  bool have_one_program(std::size_t first, std::size_t second) const;
  bool optimizes_through_sccache(std::size_t pass) const;
  lookup look_up_ptx(std::size_t pass);
  void finish_ptx(std::size_t pass, const front_end& paused, os::process_result result);

  workspace& space_;
  step_store& stored_;
  choices chosen_;
  const std::vector<program::text_digests>& texts_;
  std::vector<state> states_;
  bool compares_ = false;
  bool optimizes_ = true;
  graph::node host_front_end_ = 0;
  std::size_t stub_pass_ = 0;
  // The id is as names hold it, without its first underscore.
  std::string module_id_;
};

}  // namespace smfit::compile
