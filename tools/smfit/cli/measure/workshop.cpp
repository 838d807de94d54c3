#include "cli/measure/workshop.hpp"

#include "os/system.hpp"
#include "sharing/measured_file.hpp"
#include "util/digest.hpp"
#include "util/files.hpp"

namespace smfit::measure {
namespace {

steps::request request_for(const compile_db::compile& entry, const std::vector<image>& images) {
  steps::request wanted{{entry.compiler}, entry.directory, entry.environment, ""};
  wanted.command.insert(wanted.command.end(), entry.words.begin(), entry.words.end());
  for (const image& code : images) {
    if (code.kind == image_kind::lto) {
      throw steps::not_for_us("it is compiled for LTO");
    }
    wanted.command.push_back("-gencode=arch=compute_" + steps::nvcc_name(code.source) +
                             (code.kind == image_kind::ptx ? ",code=compute_" : ",code=sm_") +
                             steps::nvcc_name(code.arch));
  }
  wanted.command.insert(wanted.command.end(), {"-c", entry.source});
  return wanted;
}

}  // namespace

trial::trial(steps::runner& runner, const bench& settings, const compile_db::compile& entry,
             bool& has_compiled)
    : runner_(runner),
      settings_(settings),
      work_(runner, {true, false, settings.thorough}),
      has_compiled_(has_compiled) {
  work_.preprocess();
  inputs_ =
      work_.inputs(sharing::movable_folders(settings.measured_path, entry.source, entry.directory));
}

sharing::compilation& trial::started() {
  if (!is_started_) {
    has_compiled_ = true;
    work_.run_host_front_end("");
    is_started_ = true;
  }
  return work_;
}

util::json trial::answer(const std::string& question, const std::function<util::json()>& work) {
  const std::string key =
      util::digest().add(inputs_).add(question).add(settings_.thorough ? "thorough" : "").text();
  const std::string path = settings_.cache_folder + '/' + key + ".json";
  try {
    const util::json stored = util::json::parse(util::read_file(path));
    if (stored["digest"].string() == util::sha256(stored["answer"].document())) {
      return stored["answer"];
    }
  } catch (const util::error&) {  // NOLINT(bugprone-empty-catch): it is absent or damaged.
  }
  util::json found = work();
  util::write_file(
      path, util::json::object({{"digest", util::sha256(found.document())}, {"answer", found}})
                .document());
  return found;
}

std::size_t trial::place_of(architecture pass) const {
  const std::vector<steps::pass>& all = steps().passes;
  const auto found = std::find_if(all.begin(), all.end(),
                                  [pass](const steps::pass& own) { return own.arch == pass; });
  if (found == all.end()) {
    throw steps::not_for_us("nvcc has no pass for " + to_string(pass));
  }
  return static_cast<std::size_t>(found - all.begin());
}

util::json trial::difference(architecture one, architecture other) {
  return answer(to_string(one) + " against " + to_string(other), [&] {
    sharing::passes& passes = started().device_passes();
    if (passes.program_of(place_of(one)).digest == passes.program_of(place_of(other)).digest) {
      return util::json();
    }
    const witness::difference found =
        passes.difference(place_of(one), place_of(other)).value_or(witness::difference());
    return util::json::object({{"is_kernel", found.is_kernel}, {"name", found.name}});
  });
}

void workshop::try_out(const compile_db::compile& entry, const std::vector<image>& images,
                       const std::function<void(trial&)>& use) {
  std::optional<steps::runner> runner;
  try {
    trial run(runner.emplace(request_for(entry, images)), settings_, entry, has_compiled_);
    use(run);
  } catch (const steps::dry_run_failed& problem) {
    throw compile_failure(problem.what());
  } catch (const steps::step_failed&) {
    throw compile_failure(runner ? runner->output() + runner->errors() : "");
  }
}

std::string usual_cache_folder() {
  for (const auto& [name, below] : {std::pair("XDG_CACHE_HOME", ""), {"HOME", "/.cache"}}) {
    if (const std::string value = os::variable(name); detail::starts_with(value, "/")) {
      return value + below + "/smfit/measure";
    }
  }
  throw util::usage_error("neither XDG_CACHE_HOME nor HOME is set. Name a folder with --cache.");
}

}  // namespace smfit::measure
