#include "compile/source.hpp"

#include <fstream>

#include "compile/compilation.hpp"
#include "compile/measured_file.hpp"
#include "nvcc/dependencies.hpp"
#include "util/files.hpp"
#include "util/paths.hpp"

namespace smfit::compile {
namespace {

std::optional<findings> matching_entry(const std::string& path, const nvcc::recipe& recipe,
                                       const compilation& work) {
  std::string inputs;
  for (const entry& stored : read_measured_file(path).entries) {
    if (stored.toolkit != recipe.release.text() || stored.proof.empty() ||
        util::file_name(stored.source) != util::file_name(recipe.source)) {
      continue;
    }
    if (inputs.empty()) {
      inputs = work.inputs(movable_folders(path, recipe.source, ""));
    }
    if (stored.proof == proof_of(inputs, stored.found)) {
      return stored.found;
    }
  }
  return std::nullopt;
}

// The file is written in place, since it may be a device or a link.
void write_dependencies(const workspace& space) {
  const nvcc::recipe& recipe = space.recipe();
  if (recipe.dependency_file.empty()) {
    return;
  }
  std::vector<std::string> texts;
  texts.reserve(recipe.preprocessing.size());
  for (const nvcc::step& step : recipe.preprocessing) {
    texts.push_back(step.output);
  }
  const std::string rule =
      nvcc::dependency_rule(texts, space.arguments(), recipe.host_compile.output);
  if (!(std::ofstream(recipe.dependency_file, std::ios::binary) << rule << std::flush)) {
    throw nvcc::not_for_us("the dependency file cannot be written");
  }
}

void compile_by_steps(workspace& space, const settings& wanted, outcome& done) {
  store::result_store results(wanted.store);
  step_store stored(space, results, wanted.rechecks);
  compilation work(space, stored, wanted.chosen);
  const auto measured = [&] {
    std::optional<findings> found;
    if (!wanted.measured.empty()) {
      try {
        found = util::file_exists(wanted.measured)
                    ? matching_entry(wanted.measured, space.recipe(), work)
                    : std::nullopt;
      } catch (const util::error& problem) {
        done.complaints.push_back(std::string("warning: ") + problem.what() + ". It is not used.");
      }
      done.is_from_file = found.has_value();
    }
    return found;
  };
  try {
    work.preprocess();
    write_dependencies(space);
    work.make_object(measured, done);
    done.status = stored.has_refuted_a_result() ? 1 : 0;
  } catch (const step_failed& failure) {
    // With threads, nvcc has one status for all failures.
    const bool has_threads = nvcc::threads_in(space.arguments()).value_or(1) != 1;
    done.status = has_threads && !failure.was_killed ? 255 : failure.status;
    done.said = space.all_messages();
  }
  done.said.errors.insert(0, space.recipe().notices);
  done.runs = space.runs();
  stored.report_to(done);
}

}  // namespace

outcome compile_source(const nvcc::invocation& command, const settings& wanted,
                       const runner& start) {
  const os::interruption_guard guard;
  outcome done;
  try {
    workspace space(command, start);
    done.object = space.object();
    compile_by_steps(space, wanted, done);
    return done;
  } catch (const std::exception& problem) {
    outcome plain;
    plain.object = done.object;
    plain.plain_because = problem.what();
    return plain;
  }
}

}  // namespace smfit::compile
