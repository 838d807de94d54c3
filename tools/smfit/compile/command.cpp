#include "compile/command.hpp"

#include "compile/ccache.hpp"
#include "util/files.hpp"

namespace smfit::compile {
namespace {

// Returns the object's path, if the command surely compiles to one that it names.
std::string object_of(const nvcc::word_list& command) {
  try {
    const auto path = nvcc::output_of(command);
    return path && nvcc::compiles_to_object(command) ? util::real_path(*path) : "";
  } catch (const util::error&) {
    return "";
  }
}

}  // namespace

compile_outcome compile_command(const nvcc::word_list& words, const nvcc::word_list& options,
                                settings request) {
  compile_outcome outcome;
  nvcc::invocation run = nvcc::invocation_in(words);
  if (const std::string program = run.command.empty() ? "" : run.command.front();
      !nvcc::names_nvcc(program)) {
    outcome.plain_because = nvcc::not_for_us(nvcc::plain_reason::other_program, program).what();
    outcome.plain_run = {words};
    return outcome;
  }
  request.store = store::settings_of_user();
  run = with_linked_cache_named(run);
  run.command = without_ccache_key(run.command);
  if (run.has_cache("ccache")) {
    const bool may_ask = nvcc::compiles_to_object(run.command) && !request.rechecks;
    if (const auto result =
            may_ask ? run_through_ccache(run, options, request.chosen) : std::nullopt) {
      outcome.is_from_ccache = true;
      outcome.status = result->status;
      outcome.said = {result->output, result->errors};
      return outcome;
    }
    run.cache.clear();
  }
  // A tool that runs smfit again must not take it for ccache's call.
  run.variables.emplace_back(options_variable);
  outcome = compile_source(run, request);
  if (!outcome.plain_because.empty()) {
    outcome.object = outcome.object.empty() ? object_of(run.command) : outcome.object;
    run.command.insert(run.command.begin(), run.cache.empty() ? 0 : 1, run.cache);
    outcome.plain_run = {run.command, "", run.variables, true};
  }
  return outcome;
}

void run_plainly(compile_outcome& outcome) {
  const os::interruption_guard guard;
  const os::process_result result = os::run(outcome.plain_run);
  outcome.status = result.status;
  outcome.said = {result.output, result.errors};
  outcome.runs.push_back({nvcc::tool::nvcc, std::nullopt, result.cpu_seconds, result.peak_bytes});
}

}  // namespace smfit::compile
