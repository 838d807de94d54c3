#include "cli/compile/source.hpp"

#include <cstdio>
#include <filesystem>
#include <fstream>

#include "sharing/compilation.hpp"
#include "sharing/measured_file.hpp"
#include "steps/dependencies.hpp"
#include "util/files.hpp"
#include "util/paths.hpp"
#include "util/sorted.hpp"
#include "util/text.hpp"

namespace smfit::compile {
namespace {

std::optional<sharing::findings> look_up(const std::string& path, const steps::recipe& recipe,
                                         const sharing::compilation& work) {
  std::string inputs;
  try {
    if (!util::file_exists(path)) {
      return std::nullopt;
    }
    for (const sharing::entry& each : sharing::read_measured_file(path).entries) {
      if (each.toolkit != recipe.release.text() || each.proof.empty() ||
          util::file_name(each.source) != util::file_name(recipe.source)) {
        continue;
      }
      if (inputs.empty()) {
        inputs = work.inputs(sharing::movable_folders(path, recipe.source, ""));
      }
      if (each.proof == sharing::proof_of(inputs, each.found)) {
        return each.found;
      }
    }
  } catch (const util::error& problem) {
    util::print_error(std::string("warning: ") + problem.what() + ". It is not used.");
  }
  return std::nullopt;
}

// In place, since it may be a device or a link.
void write_dependencies(const steps::runner& runner) {
  const steps::recipe& recipe = runner.steps();
  if (recipe.dependency_file.empty()) {
    return;
  }
  std::vector<std::string> files;
  files.reserve(recipe.preprocessing.size());
  for (const steps::step& each : recipe.preprocessing) {
    files.push_back(each.output);
  }
  const std::string rule =
      steps::dependency_rule(files, runner.arguments(), recipe.host_compile.output);
  if (!(std::ofstream(recipe.dependency_file, std::ios::binary) << rule << std::flush)) {
    throw steps::not_for_us("the dependency file cannot be written");
  }
}

void write_whole_object(sharing::compilation& work, const std::string& path) {
  try {
    work.write_object();
  } catch (const os::interrupted&) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored)) {
      std::filesystem::remove(path, ignored);
    }
    throw;
  }
}

void compile_by_steps(steps::runner& runner, const sharing::choices& chosen,
                      const std::string& measured, outcome& done) {
  const steps::recipe& recipe = runner.steps();
  done.object = util::real_path(recipe.host_compile.output);
  sharing::compilation work(runner, chosen);
  if (!work.may_gain()) {
    throw steps::not_for_us("it has no two passes that could be shared");
  }
  work.preprocess();
  write_dependencies(runner);
  work.run_host_front_end(recipe.source + '\n' + recipe.host_compile.output);
  const auto known = measured.empty() ? std::nullopt : look_up(measured, recipe, work);
  work.compile_device_code(known ? &*known : nullptr);
  work.pack();
  write_whole_object(work, recipe.host_compile.output);

  done.passes = recipe.passes.size();
  for (const steps::pass& own : recipe.passes) {
    if (const architecture leader = work.found().leader_of(own.arch, chosen); leader != own.arch) {
      done.shared.emplace_back(own.arch, leader);
    }
  }
  done.asked_for = recipe.codes();
  done.built = util::sorted(work.stand_ins());
  done.kept_because = work.kept_because();
  done.doubt = work.device_passes().doubt();
  done.is_from_file = measured.empty() ? std::nullopt : std::optional(known.has_value());
  done.seconds = runner.cpu_seconds();
  done.seconds_saved = work.seconds_saved();
}

}  // namespace

int compile_source(const steps::request& wanted, const sharing::choices& chosen,
                   const std::string& measured, outcome& done) {
  const os::interruption_guard guard;
  int status = 0;
  try {
    steps::runner runner(wanted);
    try {
      compile_by_steps(runner, chosen, measured, done);
    } catch (const steps::step_failed& failure) {
      // With threads, nvcc has one status for all failures.
      status = runner.threads() > 1 ? 255 : failure.status;
    }
    util::print(runner.output());
    const std::string errors = runner.errors();
    std::fwrite(errors.data(), 1, errors.size(), stderr);
  } catch (const std::exception& problem) {
    done.plain_because = problem.what();
  }
  return status;
}

}  // namespace smfit::compile
