#include "compile/passes.hpp"

#include <filesystem>

#include "compile/wording.hpp"
#include "formats/ptx/text.hpp"
#include "util/digest.hpp"
#include "util/files.hpp"
#include "util/paths.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::compile {
namespace {

constexpr util::version first_release_with_a_seed{12, 9};
// cicc writes this last part of the stub only when it ends.
constexpr std::string_view end_of_stub = "\n#pragma GCC diagnostic pop\n";

// These are the ranks of the keys for PTX.
constexpr std::size_t by_program = 0;
constexpr std::size_t by_program_and_id = 1;
constexpr std::size_t by_text = 2;

using util::contains;

// cicc reports some errors before its pause, and fails only later.
bool has_reported_an_error(const os::process_result& so_far) {
  return contains(so_far.errors, ": error") || contains(so_far.errors, "Error:");
}

void make_own_module_id(nvcc::step& step, const std::string& seed) {
  nvcc::word_list added;
  if (!nvcc::has_flag(step.words, {"--gen_module_id_file"})) {
    added.emplace_back("--gen_module_id_file");
    step.set_value("--module_id_file_name", step.output + ".module_id");
  }
  if (!seed.empty() && step.value("--frandom-seed").empty()) {
    util::append(added, {"--frandom-seed", seed});
  }
  step.words.insert(step.words.begin() + 1, added.begin(), added.end());
}

class mapped_pass {
 public:
  explicit mapped_pass(const nvcc::pass& pass)
      : witness_(pass.witness()), source_(pass.preprocess.output) {}

  program::evidence evidence(std::string_view stub, std::string_view module_id,
                             bool records_lines) const {
    return {witness_.bytes(), stub, source_.bytes(), module_id, records_lines};
  }

 private:
  os::mapped_file witness_;
  os::mapped_file source_;
};

}  // namespace

// This is what is known of a run of cicc at its pause.
struct passes::front_end {
  os::process_result so_far;
  std::uintmax_t witness_size = 0;
  lookup question = {};
};

// A source that defines nothing external gets its module's id from a seed, or else from a
// process's number. The object's path tells it from every other object in a link.
std::string passes::seed() const {
  if (space_.recipe().release < first_release_with_a_seed) {
    return "";
  }
  return std::to_string(std::stoul(util::digest_of(space_.object()).substr(0, 8), nullptr, 16));
}

// Such an id ends in the seed as eight digits, or in eight digits and the process's number.
std::string passes::id_of_this_object() const {
  const std::vector<std::string> parts = util::split_at(module_id_, "_");
  const std::string last = parts.size() < 4 ? "" : parts.back();
  const bool is_of_this_object =
      seed().empty()
          ? !last.empty() && last.find_first_not_of("0123456789") == std::string::npos &&
                parts[parts.size() - 2].size() == 8
          : last.size() == 8 && std::to_string(std::strtoul(last.c_str(), nullptr, 16)) == seed();
  return is_of_this_object ? module_id_ : "";
}

void passes::add_host_front_end(graph& steps) {
  nvcc::step step = space_.recipe().host_front_end;
  make_own_module_id(step, seed());
  host_front_end_ = steps.add(step.place, {}, [this, step] {
    if (module_id_.empty()) {
      space_.run(step);
      module_id_ = util::read_file(step.value("--module_id_file_name")).erase(0, 1);
    }
  });
}

// cicc needs the module's id, which the host's front end gives only when it ends. So as not to
// wait, cicc works the id out itself, and starts again in the rare case that the two differ.
void passes::add_cicc(graph& steps, std::size_t pass) {
  const nvcc::step& step = steps_of(pass).compile;
  std::vector<graph::need> needs;
  if (seed().empty()) {
    needs.push_back({host_front_end_});
  }
  states_[pass].cicc_step = states_[pass].ptx_step = steps.add(step.place, needs, [&, pass] {
    if (!steps.has({host_front_end_})) {
      nvcc::step guessing = step;
      make_own_module_id(guessing, seed());
      if (run_cicc(steps, pass, guessing)) {
        return;
      }
    }
    run_cicc(steps, pass, step);
  });
}

void passes::add_lending(graph& steps, std::size_t pass) {
  std::vector<graph::need> needs;
  for (std::size_t lower = 0; lower <= pass; ++lower) {
    if (!states_[lower].is_skipped &&
        may_share(steps_of(lower).arch, steps_of(pass).arch, chosen_)) {
      needs.push_back({states_[lower].cicc_step});
    }
  }
  states_[pass].ptx_step = steps.add(steps_of(pass).compile.place, needs, [this, pass] {
    if (const std::size_t leader = leader_of(pass); leader != pass) {
      util::write_file(steps_of(pass).compile.output,
                       ptx::with_target(util::read_file(steps_of(leader).compile.output),
                                        "sm_" + nvcc::name_of(steps_of(pass).arch)));
      stored_.count_as_saved(optimizer_seconds(leader) +
                             (states_[pass].is_skipped ? front_end_seconds(leader) : 0));
    }
  });
}

void passes::add_to(graph& steps, const known_repeats* known) {
  compares_ = chosen_.shares && known == nullptr;
  add_host_front_end(steps);
  const std::string included_stub = space_.recipe().host_front_end.value("--stub_file_name");
  for (std::size_t pass = 0; pass < states_.size(); ++pass) {
    state& progress = states_[pass];
    const architecture arch = steps_of(pass).arch;
    while (progress.leader < pass && (known == nullptr || steps_of(progress.leader).arch !=
                                                              known->leader_of(arch, chosen_))) {
      ++progress.leader;
    }
    progress.is_skipped = known != nullptr && known->is_quiet && progress.leader != pass;
    if (!progress.is_skipped) {
      add_cicc(steps, pass);
    }
    if (util::file_name(steps_of(pass).stub()) == included_stub) {
      stub_pass_ = progress.is_skipped ? progress.leader : pass;
    }
  }
  for (std::size_t pass = 1; chosen_.shares && pass < states_.size(); ++pass) {
    add_lending(steps, pass);
  }
}

void passes::add_front_ends_to(graph& steps, const std::vector<std::size_t>& chosen_passes) {
  optimizes_ = false;
  add_host_front_end(steps);
  for (const std::size_t pass : util::sorted(chosen_passes)) {
    if (!states_[pass].identity) {
      states_[pass].leader = pass;
      add_cicc(steps, pass);
    }
  }
}

std::vector<graph::need> passes::host_text_and_stub() const {
  return {{host_front_end_}, {states_[stub_pass_].cicc_step, graph::stage::announced}};
}

// Every id of one source starts with the same digest of its path. A name that holds an id also has
// the id's length, and the stub of relocatable code defines it.
bool passes::has_right_id(std::size_t pass) const {
  const os::mapped_file witness(steps_of(pass).witness());
  const auto is_there = [&](const std::string& part) {
    return contains(witness.bytes(), part) || contains(states_[pass].stub, part);
  };
  const auto mangled = [](const std::string& name) { return std::to_string(name.size()) + name; };
  return is_there(mangled("_INTERNAL_" + module_id_)) ||
         is_there(mangled("_GLOBAL__N__" + module_id_)) || is_there(" _" + module_id_ + '\n') ||
         !is_there(module_id_.substr(0, module_id_.find('_')));
}

// Returns false if the run has guessed a wrong id for the module, and is of no use.
bool passes::run_cicc(graph& steps, std::size_t pass, const nvcc::step& step) {
  state& progress = states_[pass];
  std::optional<front_end> paused;
  bool is_of_use = true;
  const auto take_front_end = [&](std::string_view rest_of_stub) {
    steps.await({host_front_end_});
    progress.stub = util::read_file(steps_of(pass).stub()).append(rest_of_stub);
    is_of_use = !nvcc::has_flag(step.words, {"--gen_module_id_file"}) || has_right_id(pass);
    if (is_of_use) {
      identify(steps, pass);
    }
    return is_of_use && optimizes_ && progress.leader == pass;
  };

  os::process process = space_.process_for(step);
  process.pauses_after = steps_of(pass).front_end_mark();
  process.may_go_on = [&](const os::process_result& so_far) {
    if (has_reported_an_error(so_far)) {
      return true;
    }
    progress.front_end_seconds = so_far.cpu_seconds;
    paused = front_end{so_far, std::filesystem::file_size(steps_of(pass).witness())};
    if (!take_front_end(end_of_stub)) {
      return false;
    }
    paused->question = look_up_ptx(pass);
    return !paused->question.hit && !optimizes_through_sccache(pass);
  };
  const os::process_result result = space_.run(step, process);

  if (!paused) {
    progress.depends_on_lines = true;
    progress.front_end_seconds = result.cpu_seconds;
    take_front_end("");
  } else if (is_of_use && optimizes_ && progress.leader == pass) {
    finish_ptx(pass, *paused, result);
  }
  return is_of_use;
}

void passes::identify(graph& steps, std::size_t pass) {
  state& progress = states_[pass];
  const bool is_compared = compares_ || !optimizes_;
  if (is_compared || (stored_.is_on() && progress.leader == pass)) {
    const mapped_pass texts(steps_of(pass));
    progress.identity = program::identity_of(
        texts.evidence(progress.stub, module_id_, space_.recipe().records_lines),
        is_compared ? program::purpose::comparing : program::purpose::storing);
    if (space_.recipe().has_device_debug) {
      progress.identity->doubt = program::doubt{program::doubt::cause::option, "-G"};
    }
    if (nvcc::passes_options_to_cicc(space_.arguments())) {
      progress.identity->doubt = program::doubt{program::doubt::cause::option, "-Xcicc"};
    }
  }
  steps.announce(progress.cicc_step);
  for (std::size_t lower = 0; compares_ && lower < pass && progress.leader == pass; ++lower) {
    if (may_share(steps_of(lower).arch, steps_of(pass).arch, chosen_)) {
      steps.await({states_[lower].cicc_step, graph::stage::announced});
      progress.leader = have_one_program(lower, pass) ? lower : pass;
    }
  }
}

// sccache runs cicc in the temporary folder, from which a relative path would lead astray.
bool passes::optimizes_through_sccache(std::size_t pass) const {
  bool has_relative_path = false;
  if (space_.has_sccache() && space_.recipe().records_lines) {
    program::for_each_line(
        os::mapped_file(steps_of(pass).compile.input).bytes(),
        [&](const program::line& next) { has_relative_path |= !starts_with(next.file, "/"); });
  }
  return space_.has_sccache() && !has_relative_path;
}

// Where lines are recorded, PTX spells paths and names in ways that cannot be searched for.
lookup passes::look_up_ptx(std::size_t pass) {
  const nvcc::step& step = steps_of(pass).compile;
  const std::optional<program::identity>& identity = states_[pass].identity;
  if (!identity) {
    return {step, {}};
  }
  const program::text_digests& text = texts_[pass];
  const std::string place =
      module_id_ + '\n' + (space_.recipe().records_lines ? space_.directory() : "");
  return stored_.find(
      step, {step},
      {identity->key, identity->key + place, text.code + text.line_numbers + text.files + place},
      identity->doubt.has_value());
}

// Only what the optimizer has said is stored, since the front end always runs.
void passes::finish_ptx(std::size_t pass, const front_end& paused, os::process_result result) {
  state& progress = states_[pass];
  const nvcc::step& step = steps_of(pass).compile;
  const messages before = space_.messages_of(result.was_stopped ? result : paused.so_far);
  if (const std::optional<step_result>& hit = paused.question.hit) {
    util::write_file(step.output, hit->bytes);
    space_.say(step, {before.output + hit->said.output, before.errors + hit->said.errors});
    progress.optimizer_seconds = hit->cpu_seconds;
    progress.depends_on_lines = paused.question.rank == by_text;
    return;
  }
  if (result.was_stopped) {
    result = space_.run(step, space_.through_sccache(step));
  } else if (util::read_file(steps_of(pass).stub()) != progress.stub ||
             std::filesystem::file_size(steps_of(pass).witness()) != paused.witness_size) {
    throw nvcc::not_for_us(nvcc::plain_reason::more_after_front_end);
  }
  progress.optimizer_seconds = std::max(result.cpu_seconds - progress.front_end_seconds, 0.0);
  if (!progress.identity) {
    return;
  }
  const messages said = space_.said_by(step);
  const step_result made{util::read_file(step.output),
                         {said.output.substr(std::min(before.output.size(), said.output.size())),
                          said.errors.substr(std::min(before.errors.size(), said.errors.size()))},
                         progress.optimizer_seconds};
  const mapped_pass texts(steps_of(pass));
  const bool records_lines = space_.recipe().records_lines;
  // The optimizer's messages name lines.
  progress.depends_on_lines =
      progress.identity->doubt || !made.said.empty() ||
      program::shows_more_than_key(made.bytes, texts.evidence("", module_id_, records_lines),
                                   *progress.identity, space_.directory());
  const bool needs_id = records_lines || contains(made.bytes, module_id_);
  stored_.keep(paused.question,
               progress.depends_on_lines ? by_text : (needs_id ? by_program_and_id : by_program),
               made);
}

bool passes::depends_on_lines() const {
  return util::any_of(states_, [](const state& pass) { return pass.depends_on_lines; });
}

std::string passes::obstacle_of(std::size_t pass) const {
  const std::optional<program::identity>& identity = states_[pass].identity;
  return identity ? obstacle_in(*identity) : "";
}

bool passes::have_one_key(std::size_t first, std::size_t second) const {
  const auto flags_but_architecture = [this](std::size_t pass) {
    nvcc::step step = steps_of(pass).compile;
    step.set_value("-arch", "");
    return flags_of(step, space_);
  };
  const std::optional<program::identity>& left = states_[first].identity;
  const std::optional<program::identity>& right = states_[second].identity;
  return left && right && left->key_between_passes == right->key_between_passes &&
         flags_but_architecture(first) == flags_but_architecture(second);
}

bool passes::have_one_program(std::size_t first, std::size_t second) const {
  return obstacle_of(first).empty() && obstacle_of(second).empty() && have_one_key(first, second);
}

std::optional<program::difference> passes::difference(std::size_t first, std::size_t second) const {
  return program::first_difference(mapped_pass(steps_of(first)).evidence("", module_id_, false),
                                   mapped_pass(steps_of(second)).evidence("", module_id_, false));
}

known_repeats passes::repeats() const {
  known_repeats result;
  std::vector<std::size_t> firsts;
  for (std::size_t pass = 0; pass < states_.size(); ++pass) {
    const auto first = std::find_if(firsts.begin(), firsts.end(), [&](std::size_t earlier) {
      return have_one_program(earlier, pass);
    });
    const auto group = static_cast<std::size_t>(first - firsts.begin());
    if (first == firsts.end()) {
      firsts.push_back(pass);
      result.programs.emplace_back();
    }
    result.programs[group].push_back(steps_of(pass).arch);
  }
  return result;
}

}  // namespace smfit::compile
