#include "steps/runner.hpp"

#include <algorithm>

#include "nvcc/options.hpp"
#include "os/system.hpp"
#include "util/files.hpp"
#include "util/text.hpp"
#include "util/words.hpp"

namespace smfit::steps {
namespace {

// The shell gives this one and those above for a program that could not start, or was killed.
constexpr int first_status_of_shell = 126;
constexpr int status_of_ptxas = 255;

std::vector<std::string> arguments_of(const request& wanted) {
  const auto flags_in = [&wanted](const std::string& name) {
    std::string value = os::variable(name.c_str());
    for (const std::string& variable : wanted.variables) {
      if (detail::starts_with(variable, name + '=')) {
        value = variable.substr(name.size() + 1);
      }
    }
    return util::split_words(value, util::quoting::options_file);
  };
  std::vector<std::string> words = flags_in("NVCC_PREPEND_FLAGS");
  const std::vector<std::string> last = flags_in("NVCC_APPEND_FLAGS");
  words.insert(words.end(), wanted.command.begin() + 1, wanted.command.end());
  words.insert(words.end(), last.begin(), last.end());
  return nvcc::with_options_files(words, util::real_path(wanted.directory), nvcc::text_of_file);
}

void refuse_flags_without_a_step(const std::vector<std::string>& arguments) {
  for (const char* name : {"-dryrun",
                           "--dryrun",
                           "-v",
                           "--verbose",
                           "-keep",
                           "--keep",
                           "-save-temps",
                           "--save-temps",
                           "-keep-dir",
                           "--keep-dir",
                           "-clean",
                           "--clean-targets",
                           "-time",
                           "--time",
                           "-jobserver",
                           "--jobserver",
                           "-fdevice-time-trace",
                           "--fdevice-time-trace",
                           "-run",
                           "--run",
                           "-"}) {
    if (nvcc::has_flag(arguments, {name})) {
      throw not_for_us(std::string("it has the option ") + name);
    }
  }
  if (!nvcc::has_flag(arguments, {"-c", "--compile", "-dc", "--device-c", "-dw", "--device-w"})) {
    throw not_for_us("it does not compile to an object");
  }
}

// Takes the options for threads out of the words, and gives the last one's value.
std::string take_threads(std::vector<std::string>& words) {
  std::string count = "1";
  std::vector<std::string> rest;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (nvcc::passes_next_word_on(word) && at + 1 < words.size()) {
      rest.insert(rest.end(), {word, words[++at]});
    } else if (const auto value = nvcc::take_value(words, at, {"-t", "--threads"})) {
      count = *value;
    } else if (detail::starts_with(word, "-t") &&
               word.find_first_not_of("0123456789", 2) == std::string::npos) {
      count = word.substr(2);
    } else {
      rest.push_back(word);
    }
  }
  words = std::move(rest);
  return count;
}

}  // namespace

runner::runner(request wanted) : request_(std::move(wanted)), arguments_(arguments_of(request_)) {
  refuse_flags_without_a_step(arguments_);
  // nvcc leaves files there when it is stopped, and so does cicc.
  request_.variables.push_back("TMPDIR=" + folder());
  os::process dry_run{request_.command, request_.directory, request_.variables};
  // With threads, that of CUDA 12.4 fails.
  take_threads(dry_run.words);
  dry_run.words.insert(dry_run.words.begin() + 1, {"--dryrun", "--keep", "--keep-dir", folder()});
  const os::process_result result = os::run(dry_run);
  cpu_seconds_ = result.cpu_seconds;
  if (!result.succeeded()) {
    const std::vector<std::string> lines = util::split_at(result.output, "\n");
    throw dry_run_failed("nvcc's dry run has failed" + (lines.empty() ? "" : ": " + lines.back()));
  }
  steps_ = read_recipe(result.output, folder());
  request_.variables.insert(request_.variables.end(), steps_.variables.begin(),
                            steps_.variables.end());
}

unsigned runner::threads() const {
  std::vector<std::string> words = arguments_;
  const int number = std::atoi(take_threads(words).c_str());
  return number > 0 ? static_cast<unsigned>(number) : os::usable_cores();
}

os::process_result runner::attempt(const std::string& line, through way,
                                   const std::function<bool()>& should_stop) {
  os::process shell{
      {"/bin/sh", "-c", "exec " + line}, request_.directory, request_.variables, true, should_stop};
  if (way == through::cache && has_cache()) {
    shell.words.back() = "exec " + for_shell(request_.cache_program) + ' ' + line;
    // The folder's name must stay out of the cache's key. The host compiler's is made of the text.
    if (line != steps_.host_compile.line) {
      shell.words.back() = replaced(shell.words.back(), folder() + '/', "");
      shell.folder = folder();
    }
  }
  os::process_result result = os::run(shell);
  const std::lock_guard<std::mutex> held(lock_);
  cpu_seconds_ += result.cpu_seconds;
  return result;
}

os::process_result runner::run(const step& own, through way,
                               const std::function<bool()>& should_stop) {
  const os::process_result result = attempt(own.line, way, should_stop);
  if (result.was_stopped) {
    return result;
  }
  const bool failed_otherwise =
      (way == through::cache && has_cache()) ||
      (result.status >= first_status_of_shell && result.status != status_of_ptxas);
  if (!result.succeeded() && failed_otherwise) {
    throw not_for_us("a step has ended with status " + std::to_string(result.status) + ": " +
                     result.errors.substr(0, result.errors.find('\n')));
  }
  const std::lock_guard<std::mutex> held(lock_);
  said_[own.place] = result;
  if (!result.succeeded()) {
    throw step_failed(result.status);
  }
  return result;
}

os::process_result runner::run_changed(const step& own, through way) {
  try {
    return run(own, way);
  } catch (const step_failed&) {
    const std::lock_guard<std::mutex> held(lock_);
    const std::string& said = said_[own.place].errors;
    throw not_for_us("a step has failed: " + said.substr(0, said.find('\n')));
  }
}

std::string runner::output() const {
  std::string text;
  for (const auto& entry : said_) {
    text += entry.second.output;
  }
  return text;
}

// nvcc ends at the first step that fails, where threads may have gone further.
std::string runner::errors() const {
  std::string text = steps_.notices;
  for (const auto& entry : said_) {
    text += entry.second.errors;
    if (!entry.second.succeeded()) {
      break;
    }
  }
  return text;
}

double runner::cpu_seconds() const {
  const std::lock_guard<std::mutex> held(lock_);
  return cpu_seconds_;
}

bool runner::has_said_something(const step& own) const {
  const std::lock_guard<std::mutex> held(lock_);
  const auto found = said_.find(own.place);
  return found != said_.end() && !(found->second.output + found->second.errors).empty();
}

}  // namespace smfit::steps
