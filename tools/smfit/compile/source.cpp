#include "compile/source.hpp"

#include "compile/compilation.hpp"
#include "compile/measured_file.hpp"
#include "nvcc/dependencies.hpp"
#include "util/files.hpp"
#include "util/paths.hpp"
#include "util/ranges.hpp"

namespace smfit::compile {
namespace {

std::optional<known_repeats> matching_entry(const std::string& path, const nvcc::recipe& recipe,
                                            const compilation& work) {
  std::string inputs;
  for (const measured_entry& stored : read_measured_file(path).entries) {
    if (stored.toolkit != recipe.release.text() || stored.proof.empty() ||
        util::file_name(stored.source) != util::file_name(recipe.source)) {
      continue;
    }
    if (inputs.empty()) {
      inputs = work.inputs(movable_folders(path, recipe.source, ""));
    }
    if (stored.proof == proof_of(inputs, stored.repeats)) {
      return stored.repeats;
    }
  }
  return std::nullopt;
}

void write_dependencies(const workspace& space) {
  const nvcc::recipe& recipe = space.recipe();
  if (!recipe.dependency_file.empty()) {
    const auto texts = util::transformed(recipe.preprocessing, &nvcc::step::output);
    write_in_place(recipe.dependency_file,
                   nvcc::dependency_rule(texts, space.arguments(), recipe.host_compile.output));
  }
}

void compile_by_steps(workspace& space, const settings& request, compile_outcome& outcome) {
  store::result_store results(request.store);
  step_store stored(space, results, request.rechecks);
  compilation work(space, stored, request.chosen);
  const auto measured = [&] {
    std::optional<known_repeats> repeats;
    if (!request.measured.empty()) {
      try {
        repeats = util::file_exists(request.measured)
                      ? matching_entry(request.measured, space.recipe(), work)
                      : std::nullopt;
      } catch (const util::error& problem) {
        outcome.complaints.push_back(std::string("warning: ") + problem.what() +
                                     ". It is not used.");
      }
      outcome.is_from_file = repeats.has_value();
    }
    return repeats;
  };
  try {
    work.preprocess();
    write_dependencies(space);
    work.make_object(measured, outcome);
    outcome.status = stored.has_refuted_a_result() ? 1 : 0;
  } catch (const step_failed& failure) {
    // With threads, nvcc has one status for all failures.
    const bool has_threads = nvcc::threads_in(space.arguments()).value_or(1) != 1;
    outcome.status = has_threads && !failure.was_killed ? 255 : failure.status;
    outcome.said = space.all_messages();
  }
  outcome.said.errors.insert(0, space.recipe().notices);
  outcome.runs = space.runs();
  stored.report_to(outcome);
}

}  // namespace

compile_outcome compile_source(const nvcc::invocation& command, const settings& request,
                               const runner& start) {
  const os::interruption_guard guard;
  compile_outcome outcome;
  try {
    workspace space(command, start);
    outcome.object = space.object();
    compile_by_steps(space, request, outcome);
    return outcome;
  } catch (const std::exception& problem) {
    compile_outcome plain;
    plain.object = outcome.object;
    plain.plain_because = problem.what();
    return plain;
  }
}

}  // namespace smfit::compile
