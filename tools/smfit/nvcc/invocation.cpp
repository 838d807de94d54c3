#include "nvcc/invocation.hpp"

#include "os/system.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/paths.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"
#include "util/words.hpp"

namespace smfit::nvcc {
namespace {

std::optional<std::string> take_threads(const word_list& words, std::size_t& at) {
  const std::string& word = words[at];
  if (word.size() > 2 && starts_with(word, "-t") &&
      word.find_first_not_of("0123456789", 2) == std::string::npos) {
    return word.substr(2);
  }
  return take_value(words, at, {"-t", "--threads"});
}

// These options make nvcc write or show more than its steps do.
bool take_option_beyond_steps(const word_list& words, std::size_t& at) {
  return take_value(words, at,
                    {"-keep-dir", "--keep-dir", "-time", "--time", "-fdevice-time-trace",
                     "--fdevice-time-trace"}) ||
         is_any(words[at], {"-dryrun", "--dryrun", "-v", "--verbose", "-keep", "--keep",
                            "-save-temps", "--save-temps", "-clean", "--clean-targets", "-run",
                            "--run", "-src-in-ptx", "--source-in-ptx", "-"});
}

}  // namespace

std::string invocation::variable(const std::string& name) const {
  for (auto setting = variables.rbegin(); setting != variables.rend(); ++setting) {
    if (starts_with(*setting, name + '=')) {
      return setting->substr(name.size() + 1);
    }
  }
  return os::variable(name.c_str());
}

bool invocation::has_cache(std::string_view name) const { return util::file_name(cache) == name; }

invocation invocation_in(const word_list& words) {
  invocation run;
  auto word = words.begin();
  for (; word != words.end(); ++word) {
    const std::string name = util::file_name(*word);
    const bool is_env = name == "env" && word + 1 != words.end() && !is_flag(word[1]);
    if (run.cache.empty() && is_any(name, {"ccache", "sccache"})) {
      run.cache = *word;
    } else if (word != words.begin() && is_assignment(*word)) {
      run.variables.push_back(*word);
    } else if (!is_env) {
      break;
    }
  }
  run.command.assign(word, words.end());
  return run;
}

word_list arguments_of(const invocation& run, const file_reader& read_file) {
  const auto flags_in = [&run](const std::string& name) {
    return util::split_words(run.variable(name), util::quoting::options_file);
  };
  word_list words = flags_in("NVCC_PREPEND_FLAGS");
  words.insert(words.end(), run.command.begin() + 1, run.command.end());
  util::append(words, flags_in("NVCC_APPEND_FLAGS"));
  return with_options_files(words, run.directory.empty() ? util::real_path("") : run.directory,
                            read_file);
}

// With threads, the dry run of CUDA 12.4 fails.
os::process dry_run_of(const invocation& run, const word_list& options) {
  word_list words{run.command.front(), "--dryrun"};
  util::append(words, options);
  util::append(words, without_working_options({run.command.begin() + 1, run.command.end()}));
  return {words, run.directory, run.variables};
}

// Each image has an option such as --image3=kind=elf,sm=80,file=<path>, or from an older clang
// --image=profile=sm_80,file=<path>.
std::vector<image> images_in_dry_run(std::string_view dry_run) {
  const word_list parts = util::split_at(dry_run, "=,");
  std::string names;
  for (std::size_t at = 3; at < parts.size(); ++at) {
    if (parts[at - 3] == "kind" && is_any(parts[at - 2], {"elf", "ptx"}) && parts[at - 1] == "sm") {
      names += (parts[at - 2] == "ptx" ? " compute_" : " sm_") + parts[at];
    } else if (parts[at - 1] == "profile") {
      names += ' ' + parts[at];
    }
  }
  return parse_images(names).images;
}

std::string name_of(architecture arch) { return util::replaced(to_string(arch), ".", ""); }

// nvcc says "Cuda compilation tools, release 13.0, V13.0.88".
util::version release_of(const invocation& run) {
  constexpr std::string_view label = "release ";
  const os::process_result reply =
      os::run({{run.command.front(), "--version"}, run.directory, run.variables});
  const std::size_t start = reply.output.find(label);
  if (!reply.succeeded() || start == std::string::npos) {
    throw util::error("the build's compiler does not tell its version: " +
                      reply.output.substr(0, reply.output.find('\n')));
  }
  return util::version::at_start_of(reply.output.substr(start + label.size()));
}

bool compiles_to_object(const word_list& arguments) {
  return has_flag(arguments, {"-c", "--compile", "-dc", "--device-c", "-dw", "--device-w"});
}

std::optional<std::string> output_of(const word_list& arguments) {
  return last_value(arguments, {"-o", "--output-file"});
}

bool passes_options_to_cicc(const word_list& arguments) {
  return util::any_of(arguments,
                      [](const std::string& word) { return starts_with(word, "-Xcicc"); });
}

bool asks_for_jobserver(const word_list& arguments) {
  return has_flag(arguments, {"-jobserver", "--jobserver"});
}

std::optional<int> threads_in(const word_list& arguments) {
  std::optional<int> count;
  for_each_option(arguments, [&](std::size_t& at) {
    if (const auto value = take_threads(arguments, at)) {
      count = std::atoi(value->c_str());
    }
  });
  return count;
}

word_list without_working_options(const word_list& arguments) {
  return without_options(arguments, [&](std::size_t& at) {
    return take_threads(arguments, at) || take_option_beyond_steps(arguments, at) ||
           is_any(arguments[at], {"-jobserver", "--jobserver", "-objtemp", "--objdir-as-tempdir"});
  });
}

std::optional<std::string> option_beyond_steps(const word_list& arguments) {
  std::optional<std::string> first;
  for_each_option(arguments, [&](std::size_t& at) {
    const std::string& word = arguments[at];
    if (take_option_beyond_steps(arguments, at) && !first) {
      first = word.substr(0, word.find('='));
    }
  });
  return first;
}

}  // namespace smfit::nvcc
