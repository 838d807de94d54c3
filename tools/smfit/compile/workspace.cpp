#include "compile/workspace.hpp"

#include <algorithm>
#include <fstream>

#include "os/system.hpp"
#include "util/files.hpp"
#include "util/paths.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"
#include "util/words.hpp"

namespace smfit::compile {
namespace {

// NVIDIA documents neither the steps nor the witness. A release is added here once
// tests/program/compile passes on it.
constexpr util::version proved_releases[] = {{12, 4}, {12, 6}, {12, 8}, {12, 9}, {13, 0},
                                             {13, 1}, {13, 2}, {13, 4}, {13, 5}};

// The path keeps its dots, since a folder before them may be a link.
std::string from_folder(const std::string& folder, const std::string& path) {
  return starts_with(path, "/") ? path : folder + '/' + path;
}

// A wrapper may start a server, which would outlive the library that a compiler is given.
bool is_no_wrapper(const std::string& host_compiler) {
  const std::string path = util::real_path(host_compiler);
  const std::string name = util::file_name(path);
  return !util::contains(name, "cache") && !util::contains(name, "distcc") &&
         !util::contains(name, "icecc") && !starts_with(os::mapped_file(path).bytes(), "#!");
}

}  // namespace

void write_in_place(const std::string& path, std::string_view bytes) {
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush)) {
    throw nvcc::not_for_us(nvcc::plain_reason::cannot_write, path);
  }
}

workspace::workspace(nvcc::invocation command, runner start)
    : command_(std::move(command)),
      start_(std::move(start)),
      arguments_(nvcc::arguments_of(command_)),
      folder_path_(util::real_path(folder_.path()) + '/'),
      directory_(util::real_path(command_.directory)),
      tokens_(command_.variable("MAKEFLAGS")) {
  if (!nvcc::compiles_to_object(arguments_)) {
    throw nvcc::not_for_us(nvcc::plain_reason::no_object);
  }
  if (const auto option = nvcc::option_beyond_steps(arguments_)) {
    throw nvcc::not_for_us(nvcc::plain_reason::option, *option);
  }
  const std::string kept = util::real_path(folder_.path());
  os::process dry_run = nvcc::dry_run_of(command_, {"--keep", "--keep-dir", kept});
  // nvcc leaves files in TMPDIR when it is stopped, and so do its tools.
  dry_run.variables.push_back("TMPDIR=" + kept);
  const os::process_result result = start_(dry_run);
  if (!result.succeeded()) {
    const std::vector<std::string> lines = util::split_at(result.output, "\n");
    throw nvcc::not_for_us(nvcc::plain_reason::dry_run_failed, lines.empty() ? "" : lines.back());
  }
  recipe_ = nvcc::read_recipe(result.output, kept);
  if (std::count(std::begin(proved_releases), std::end(proved_releases), recipe_.release) == 0) {
    throw nvcc::not_for_us(nvcc::plain_reason::unproved_release, recipe_.release.text());
  }
  object_ = util::real_path(from_folder(directory_, recipe_.host_compile.output));
}

// As in nvcc, --threads needs no tokens unless --jobserver asks for that. The compile itself has
// one token already.
void workspace::run(graph& steps) {
  const std::optional<int> threads = nvcc::threads_in(arguments_);
  const bool takes_tokens =
      tokens_.is_there() && (!threads || nvcc::asks_for_jobserver(arguments_));
  const int most = threads.value_or(takes_tokens ? 0 : 1);
  const std::size_t limit = most > 0 ? static_cast<std::size_t>(most) : os::usable_cores();
  steps.run([&](std::size_t count) {
    count = std::clamp<std::size_t>(count, 1, limit);
    return takes_tokens ? tokens_.hold(count - 1) + 1 : count;
  });
}

std::string workspace::program_of(const nvcc::step& step) const {
  const std::string& word = step.words.front();
  if (word.find('/') != std::string::npos) {
    return from_folder(directory_, word);
  }
  for (const std::string& folder : util::split_at(recipe_.variable("PATH"), ":")) {
    if (std::string path = from_folder(directory_, folder) + '/' + word; os::is_program(path)) {
      return path;
    }
  }
  throw nvcc::not_for_us(nvcc::plain_reason::tool_not_on_path, word);
}

os::process workspace::process_for(const nvcc::step& step) const {
  os::process process{step.words, directory_, command_.variables, true};
  process.words.front() = program_of(step);
  util::append(process.variables, recipe_.variables);
  process.variables.push_back("TMPDIR=" + folder());
  process.is_compiler =
      step.kind == nvcc::tool::host_compiler
          ? is_no_wrapper(process.words.front())
          : step.kind != nvcc::tool::preprocessor && step.kind != nvcc::tool::fatbinary;
  return process;
}

os::process workspace::through_sccache(const nvcc::step& step) const {
  os::process process = process_for(step);
  if (!has_sccache()) {
    return process;
  }
  // sccache may start its server, which keeps this environment long after the folder has gone.
  process.variables.pop_back();
  process.is_compiler = false;
  // The folder's name must stay out of sccache's key. That of the host's step is made of the text.
  if (step.kind != nvcc::tool::host_compiler) {
    process.folder = folder();
    for (std::string& word : process.words) {
      word = util::replaced(word, folder(), "");
    }
  }
  const std::string& cache = command_.cache;
  process.words.insert(process.words.begin(), cache.find('/') == std::string::npos
                                                  ? cache
                                                  : from_folder(directory_, cache));
  return process;
}

os::process_result workspace::attempt(const nvcc::step& step, const os::process& process) {
  os::process_result result = start_(process);
  {
    const std::lock_guard<std::mutex> held(lock_);
    runs_.push_back({step.kind, step.arch, result.cpu_seconds, result.peak_bytes});
  }
  if (result.signal != 0) {
    result.errors += "smfit: " + util::printable(util::file_name(step.words.front())) +
                     (step.arch ? " for " + to_string(*step.arch) : "") + " was killed by signal " +
                     std::to_string(result.signal) + ", after it had taken " +
                     util::byte_size(result.peak_bytes) + " of memory.\n";
    keep_messages(step, result);
    throw step_failed(result);
  }
  return result;
}

os::process_result workspace::run(const nvcc::step& step, const os::process& process) {
  os::process_result result = attempt(step, process);
  keep_messages(step, result);
  if (!result.succeeded()) {
    throw step_failed(result);
  }
  return result;
}

void workspace::keep_messages(const nvcc::step& step, const os::process_result& result) {
  const std::lock_guard<std::mutex> held(lock_);
  reports_[step.place] = {messages_of(result), !result.succeeded()};
}

messages workspace::messages_of(const os::process_result& result) const {
  return {util::replaced(result.output, folder(), ""), util::replaced(result.errors, folder(), "")};
}

void workspace::say(const nvcc::step& step, messages said) {
  const std::lock_guard<std::mutex> held(lock_);
  reports_[step.place] = {std::move(said)};
}

messages workspace::said_by(const nvcc::step& step) const {
  const std::lock_guard<std::mutex> held(lock_);
  const auto entry = reports_.find(step.place);
  return entry != reports_.end() ? entry->second.said : messages();
}

messages workspace::all_messages() const {
  const std::lock_guard<std::mutex> held(lock_);
  messages said;
  for (const auto& entry : reports_) {
    said.output += entry.second.said.output;
    said.errors += entry.second.said.errors;
    if (entry.second.has_failed) {
      break;
    }
  }
  return said;
}

std::vector<tool_run> workspace::runs() const {
  const std::lock_guard<std::mutex> held(lock_);
  return runs_;
}

}  // namespace smfit::compile
