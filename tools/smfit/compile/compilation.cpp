#include "compile/compilation.hpp"

#include "compile/host.hpp"
#include "util/digest.hpp"
#include "util/json.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"
#include "util/words.hpp"

namespace smfit::compile {
namespace {

using util::json;

// These are the ranks of the keys for a whole object.
constexpr std::size_t by_code = 0;
constexpr std::size_t by_code_and_lines = 1;
constexpr std::size_t by_code_and_folder = 2;

// A stored object has these notes, so that the log says the same of it as when it was made.
std::string notes_of(const compile_outcome& outcome) {
  std::vector<std::string> shared;
  for (const auto& [pass, leader] : outcome.shared) {
    util::append(shared, {nvcc::name_of(pass), nvcc::name_of(leader)});
  }
  return json::object({{"shared", shared},
                       {"built", to_string(outcome.built)},
                       {"kept", static_cast<int>(outcome.kept)},
                       {"doubt", outcome.doubt}})
      .document();
}

void take_notes(const json& notes, compile_outcome& outcome) {
  const std::vector<json>& shared = notes["shared"].array();
  const auto architecture_at = [&shared](std::size_t at) {
    return detail::read_architecture(shared.at(at).string()).value_or(architecture());
  };
  for (std::size_t at = 0; at < shared.size(); at += 2) {
    outcome.shared.emplace_back(architecture_at(at), architecture_at(at + 1));
  }
  outcome.built = parse_images(notes["built"].string()).images;
  outcome.kept = static_cast<keeps_images>(std::stoi(notes["kept"].number()));
  outcome.doubt = notes["doubt"].string();
}

}  // namespace

compilation::compilation(workspace& space, step_store& stored, const choices& chosen)
    : space_(space),
      stored_(stored),
      recipe_(space.recipe()),
      chosen_(chosen),
      pass_texts_(recipe_.passes.size()),
      passes_(space, stored, chosen, pass_texts_),
      cubins_(space, stored, passes_, chosen) {}

void compilation::preprocess() {
  graph steps;
  for (const nvcc::step& step : recipe_.preprocessing) {
    program::text_digests* digests = &host_text_;
    for (std::size_t pass = 0; pass < pass_texts_.size(); ++pass) {
      digests =
          recipe_.passes[pass].preprocess.output == step.output ? &pass_texts_[pass] : digests;
    }
    steps.add(step.place, {}, [this, &step, digests] {
      space_.run(step);
      if (stored_.is_on()) {
        *digests = program::digests_of(os::mapped_file(step.output).bytes());
      }
    });
  }
  space_.run(steps);
}

// Where a file was found does not count, since its text does.
std::string compilation::inputs(std::vector<std::string> folders) const {
  std::sort(folders.rbegin(), folders.rend());
  util::digest digest;
  digest.add(edition_of_rules).add(recipe_.build).add(to_string(recipe_.codes()));
  const auto add_text = [&](const std::string& path) {
    std::string text(os::mapped_file(path).bytes());
    for (const std::string& folder : folders) {
      const std::string start = '"' + folder + '/';
      text = util::replaced(text, folder == "/" ? "" : start, "\"");
    }
    const program::text_digests digests = program::digests_of(text);
    digest.add(digests.code);
    digest.add(digests.reads_places || recipe_.records_lines ? digests.line_numbers : "");
  };
  for (const nvcc::pass& pass : recipe_.passes) {
    digest.add(flags_of(pass.compile, space_));
    add_text(pass.compile.input);
  }
  add_text(recipe_.host_front_end.input);
  for (const nvcc::packed_image& packed : recipe_.images) {
    digest.add(packed.assembly ? flags_of(recipe_.assemblies[*packed.assembly], space_) : "");
  }
  return digest.text();
}

// The preprocessor's messages are part of the key, so that all messages can be stored in order.
lookup compilation::look_up_object() {
  std::vector<nvcc::step> parts{recipe_.host_front_end, recipe_.pack, recipe_.host_compile};
  util::append(parts, recipe_.assemblies);
  util::digest code;
  util::digest lines;
  for (std::size_t pass = 0; pass <= pass_texts_.size(); ++pass) {
    const program::text_digests& text = pass < pass_texts_.size() ? pass_texts_[pass] : host_text_;
    code.add(text.code);
    lines.add(text.line_numbers).add(text.files);
  }
  std::set<std::string> sources;
  for (const nvcc::pass& pass : recipe_.passes) {
    parts.push_back(pass.compile);
    if (recipe_.records_lines) {
      program::for_each_line(os::mapped_file(pass.compile.input).bytes(),
                             [&sources](const program::line& next) { sources.emplace(next.file); });
    }
  }
  lines.add(sources.empty() ? "" : dates_of(sources, space_));
  code.add(chosen_.as_key());
  const messages said = space_.all_messages();
  code.add(to_string(recipe_.codes())).add(said.output).add(said.errors);
  const std::string with_lines = code.text() + lines.text();
  return stored_.find(
      {nvcc::tool::nvcc, {}}, parts,
      {code.text(), with_lines, with_lines + space_.directory() + '\n' + space_.object()});
}

std::size_t compilation::rank_for_object(const std::string& bytes,
                                         bool has_debug_information) const {
  const std::string id = passes_.id_of_this_object();
  const auto has_id = [&id](std::string_view text) {
    return !id.empty() && util::contains(text, id);
  };
  const auto ptx_has_id = [&](const nvcc::pass& pass) {
    return has_id(os::mapped_file(pass.compile.output).bytes());
  };
  if (has_debug_information || recipe_.records_lines || has_id(bytes) ||
      util::any_of(recipe_.passes, ptx_has_id)) {
    return by_code_and_folder;
  }
  const bool reads_places =
      host_text_.reads_places ||
      util::any_of(pass_texts_, [](const auto& text) { return text.reads_places; });
  return reads_places || passes_.depends_on_lines() || !space_.all_messages().empty()
             ? by_code_and_lines
             : by_code;
}

void compilation::describe(compile_outcome& outcome) const {
  for (std::size_t pass = 0; pass < recipe_.passes.size(); ++pass) {
    if (const std::size_t leader = passes_.leader_of(pass); leader != pass) {
      outcome.shared.emplace_back(recipe_.passes[pass].arch, recipe_.passes[leader].arch);
    }
    outcome.doubt = outcome.doubt.empty() ? passes_.obstacle_of(pass) : outcome.doubt;
  }
  outcome.built = util::sorted(cubins_.stand_ins());
  outcome.kept = cubins_.kept();
}

void compilation::make_object(const std::function<std::optional<known_repeats>()>& known,
                              compile_outcome& outcome) {
  outcome.passes = recipe_.passes.size();
  outcome.asked_for = recipe_.codes();
  host_step host(space_, stored_);
  lookup question = host.runs_apart() ? look_up_object() : lookup();
  if (question.hit) {
    take_notes(json::parse(question.hit->notes), outcome);
    write_in_place(space_.object(), question.hit->bytes);
    outcome.said = question.hit->said;
    return;
  }

  const std::optional<known_repeats> measured = known();
  graph steps;
  passes_.add_to(steps, measured ? &*measured : nullptr);
  const std::size_t last_place = recipe_.host_compile.place;
  if (host.runs_apart()) {
    steps.add(last_place, passes_.host_text_and_stub(),
              [&] { host.compile_without_images(passes_.stub()); });
  }
  const graph::node chosen = cubins_.add_to(steps, measured ? &*measured : nullptr);
  const graph::node packed =
      steps.add(recipe_.pack.place, {{chosen}}, [&] { cubins_.pack(host.packing()); });
  if (!host.runs_apart()) {
    steps.add(last_place, {{packed}}, [&] {
      if (!stored_.has_refuted_a_result()) {
        host.compile_with_images(passes_.stub());
      }
    });
  }
  space_.run(steps);
  describe(outcome);
  outcome.said = space_.all_messages();
  if (!host.runs_apart()) {
    return;
  }

  step_result object{host.object_with_images(), outcome.said, stored_.seconds_saved(),
                     notes_of(outcome)};
  for (const tool_run& run : space_.runs()) {
    object.cpu_seconds += run.kind != nvcc::tool::preprocessor ? run.cpu_seconds : 0;
  }
  if (passes_.has_random_id()) {
    question.to_recheck.reset();
  }
  if (stored_.is_on() && !host.reads_other_files()) {
    stored_.keep(question, rank_for_object(object.bytes, host.has_debug_information()), object);
  }
  if (!stored_.has_refuted_a_result()) {
    write_in_place(space_.object(), object.bytes);
  }
}

known_repeats compilation::make_images() {
  graph steps;
  passes_.add_to(steps, nullptr);
  cubins_.add_to(steps, nullptr);
  space_.run(steps);
  known_repeats repeats = passes_.repeats();
  repeats.twins = cubins_.twins();
  for (const nvcc::pass& pass : recipe_.passes) {
    repeats.is_quiet &= space_.said_by(pass.compile).empty();
  }
  for (const nvcc::step& step : recipe_.assemblies) {
    repeats.is_quiet &= space_.said_by(step).empty();
  }
  return repeats;
}

void compilation::run_front_ends(const std::vector<std::size_t>& chosen_passes) {
  graph steps;
  passes_.add_front_ends_to(steps, chosen_passes);
  space_.run(steps);
}

}  // namespace smfit::compile
