#include "compile/passes.hpp"

#include <filesystem>

#include "formats/ptx/target.hpp"
#include "util/digest.hpp"
#include "util/files.hpp"
#include "util/paths.hpp"
#include "util/sorted.hpp"
#include "util/text.hpp"

namespace smfit::compile {
namespace {

constexpr util::version first_release_with_a_seed{12, 9};
// cicc writes this last part of the stub only when it ends.
constexpr std::string_view end_of_stub = "\n#pragma GCC diagnostic pop\n";

// The ranks of the keys for PTX.
constexpr std::size_t by_program = 0;
constexpr std::size_t by_program_and_id = 1;
constexpr std::size_t by_text = 2;

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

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
    added.insert(added.end(), {"--frandom-seed", seed});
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

// What is known of a run of cicc at its pause.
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
  const bool is_own =
      seed().empty()
          ? !last.empty() && last.find_first_not_of("0123456789") == std::string::npos &&
                parts[parts.size() - 2].size() == 8
          : last.size() == 8 && std::to_string(std::strtoul(last.c_str(), nullptr, 16)) == seed();
  return is_own ? module_id_ : "";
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

void passes::add_to(graph& steps, const findings* known) {
  compares_ = chosen_.shares && known == nullptr;
  add_host_front_end(steps);
  const std::string included_stub = space_.recipe().host_front_end.value("--stub_file_name");
  for (std::size_t pass = 0; pass < states_.size(); ++pass) {
    state& own = states_[pass];
    const architecture arch = steps_of(pass).arch;
    while (own.leader < pass &&
           (known == nullptr || steps_of(own.leader).arch != known->leader_of(arch, chosen_))) {
      ++own.leader;
    }
    own.is_skipped = known != nullptr && known->is_quiet && own.leader != pass;
    if (!own.is_skipped) {
      add_cicc(steps, pass);
    }
    if (util::file_name(steps_of(pass).stub()) == included_stub) {
      stub_pass_ = own.is_skipped ? own.leader : pass;
    }
  }
  for (std::size_t pass = 1; chosen_.shares && pass < states_.size(); ++pass) {
    add_lending(steps, pass);
  }
}

void passes::add_front_ends_to(graph& steps, const std::vector<std::size_t>& wanted) {
  optimizes_ = false;
  add_host_front_end(steps);
  for (const std::size_t pass : util::sorted(wanted)) {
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
  state& own = states_[pass];
  std::optional<front_end> paused;
  bool is_of_use = true;
  const auto take_front_end = [&](std::string_view rest_of_stub) {
    steps.await({host_front_end_});
    own.stub = util::read_file(steps_of(pass).stub()).append(rest_of_stub);
    is_of_use = !nvcc::has_flag(step.words, {"--gen_module_id_file"}) || has_right_id(pass);
    if (is_of_use) {
      identify(steps, pass);
    }
    return is_of_use && optimizes_ && own.leader == pass;
  };

  os::process process = space_.process_for(step);
  process.pauses_after = steps_of(pass).front_end_mark();
  process.may_go_on = [&](const os::process_result& so_far) {
    if (has_reported_an_error(so_far)) {
      return true;
    }
    own.front_end_seconds = so_far.cpu_seconds;
    paused = front_end{so_far, std::filesystem::file_size(steps_of(pass).witness())};
    if (!take_front_end(end_of_stub)) {
      return false;
    }
    paused->question = look_up_ptx(pass);
    return !paused->question.hit && !optimizes_through_sccache(pass);
  };
  const os::process_result result = space_.run(step, process);

  if (!paused) {
    own.depends_on_lines = true;
    own.front_end_seconds = result.cpu_seconds;
    take_front_end("");
  } else if (is_of_use && optimizes_ && own.leader == pass) {
    finish_ptx(pass, *paused, result);
  }
  return is_of_use;
}

void passes::identify(graph& steps, std::size_t pass) {
  state& own = states_[pass];
  const bool is_compared = compares_ || !optimizes_;
  if (is_compared || (stored_.is_on() && own.leader == pass)) {
    const mapped_pass texts(steps_of(pass));
    own.identity =
        program::identity_of(texts.evidence(own.stub, module_id_, space_.recipe().records_lines),
                             is_compared ? program::purpose::comparing : program::purpose::storing);
    if (space_.recipe().has_device_debug) {
      own.identity->doubt = program::doubt{program::doubt::cause::option, "-G"};
    }
    for (const std::string& word : space_.arguments()) {
      if (detail::starts_with(word, "-Xcicc")) {
        own.identity->doubt = program::doubt{program::doubt::cause::option, "-Xcicc"};
      }
    }
  }
  steps.announce(own.cicc_step);
  for (std::size_t lower = 0; compares_ && lower < pass && own.leader == pass; ++lower) {
    if (may_share(steps_of(lower).arch, steps_of(pass).arch, chosen_)) {
      steps.await({states_[lower].cicc_step, graph::stage::announced});
      own.leader = have_one_program(lower, pass) ? lower : pass;
    }
  }
}

// sccache runs cicc in the temporary folder, from which a relative path would lead astray.
bool passes::optimizes_through_sccache(std::size_t pass) const {
  bool has_relative_path = false;
  if (space_.has_sccache() && space_.recipe().records_lines) {
    program::for_each_line(os::mapped_file(steps_of(pass).compile.input).bytes(),
                           [&](const program::line& next) {
                             has_relative_path |= !detail::starts_with(next.file, "/");
                           });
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
  state& own = states_[pass];
  const nvcc::step& step = steps_of(pass).compile;
  const messages before = result.was_stopped ? space_.said_by(step)
                                             : messages{paused.so_far.output, paused.so_far.errors};
  if (const std::optional<step_result>& hit = paused.question.hit) {
    util::write_file(step.output, hit->bytes);
    space_.say(step, {before.output + hit->said.output, before.errors + hit->said.errors});
    own.optimizer_seconds = hit->cpu_seconds;
    own.depends_on_lines = paused.question.rank == by_text;
    return;
  }
  if (result.was_stopped) {
    result = space_.run(step, space_.through_sccache(step));
  } else if (util::read_file(steps_of(pass).stub()) != own.stub ||
             std::filesystem::file_size(steps_of(pass).witness()) != paused.witness_size) {
    throw nvcc::not_for_us("cicc has written more after its front end than smfit knows of");
  }
  own.optimizer_seconds = std::max(result.cpu_seconds - own.front_end_seconds, 0.0);
  if (!own.identity) {
    return;
  }
  const messages all = space_.said_by(step);
  const step_result made{util::read_file(step.output),
                         {all.output.substr(std::min(before.output.size(), all.output.size())),
                          all.errors.substr(std::min(before.errors.size(), all.errors.size()))},
                         own.optimizer_seconds};
  const mapped_pass texts(steps_of(pass));
  const bool records_lines = space_.recipe().records_lines;
  // The optimizer's messages name lines.
  own.depends_on_lines =
      own.identity->doubt || !made.said.empty() ||
      program::shows_more_than_key(made.bytes, texts.evidence("", module_id_, records_lines),
                                   *own.identity, space_.directory());
  const bool needs_id = records_lines || contains(made.bytes, module_id_);
  stored_.keep(paused.question,
               own.depends_on_lines ? by_text : (needs_id ? by_program_and_id : by_program), made);
}

bool passes::depends_on_lines() const {
  return std::any_of(states_.begin(), states_.end(),
                     [](const state& pass) { return pass.depends_on_lines; });
}

std::string passes::obstacle_of(std::size_t pass) const {
  using cause = program::doubt::cause;
  const std::optional<program::identity>& identity = states_[pass].identity;
  if (!identity || !identity->doubt) {
    const std::string name = identity ? identity->lowered_function : "";
    return name.empty() ? "" : name + ", whose code may depend on the architecture";
  }
  const std::string& name = identity->doubt->name;
  switch (identity->doubt->why) {
    case cause::attribute_value:
      return "the attribute " + name + " with a name in its argument";
    case cause::unknown_pragma:
      return "the pragma " + name;
    case cause::wide_integer:
      return "the type " + name;
    case cause::nan_constant:
      return "a NaN constant that is not spelled where it is used";
    default:
      return "the option " + name;
  }
}

bool passes::have_one_key(std::size_t one, std::size_t other) const {
  const auto flags_but_architecture = [this](std::size_t pass) {
    nvcc::step step = steps_of(pass).compile;
    step.set_value("-arch", "");
    return flags_of(step, space_);
  };
  const std::optional<program::identity>& first = states_[one].identity;
  const std::optional<program::identity>& second = states_[other].identity;
  return first && second && first->key_between_passes == second->key_between_passes &&
         flags_but_architecture(one) == flags_but_architecture(other);
}

bool passes::have_one_program(std::size_t one, std::size_t other) const {
  return obstacle_of(one).empty() && obstacle_of(other).empty() && have_one_key(one, other);
}

std::optional<program::difference> passes::difference(std::size_t one, std::size_t other) const {
  return program::first_difference(mapped_pass(steps_of(one)).evidence("", module_id_, false),
                                   mapped_pass(steps_of(other)).evidence("", module_id_, false));
}

findings passes::found() const {
  findings all;
  std::vector<std::size_t> firsts;
  for (std::size_t pass = 0; pass < states_.size(); ++pass) {
    const auto first = std::find_if(firsts.begin(), firsts.end(), [&](std::size_t other) {
      return have_one_program(other, pass);
    });
    const auto group = static_cast<std::size_t>(first - firsts.begin());
    if (first == firsts.end()) {
      firsts.push_back(pass);
      all.programs.emplace_back();
    }
    all.programs[group].push_back(steps_of(pass).arch);
  }
  return all;
}

}  // namespace smfit::compile
