#include "formats/compile_db/nvcc_command.hpp"

#include <algorithm>

#include "formats/compile_db/arch_flags.hpp"
#include "nvcc/options.hpp"
#include "util/error.hpp"
#include "util/paths.hpp"
#include "util/words.hpp"

namespace smfit::compile_db {
namespace {

// The compiler's place among the launchers before it and the arguments after it.
std::optional<std::size_t> find_nvcc(const nvcc::word_list& command) {
  const auto is_compiler = [](const std::string& word) {
    return nvcc::names_nvcc(word) ||
           (!nvcc::is_assignment(word) && util::file_name(word) == "nvcc_wrapper");
  };
  if (const auto named = std::find_if(command.begin(), command.end(), is_compiler);
      named != command.end()) {
    return named - command.begin();
  }
  // A wrapper with a name of its own is known by flags that only nvcc takes.
  const auto is_nvcc_flag = [](const std::string& word) {
    return nvcc::is_any(word.substr(0, word.find('=')),
                        {"-gencode", "--generate-code", "--gpu-architecture",
                         "-forward-unknown-to-host-compiler"}) ||
           word.rfind("-arch=sm_", 0) == 0 || word.rfind("-arch=compute_", 0) == 0;
  };
  const auto first_argument = std::find_if(command.begin(), command.end(), [](const auto& word) {
    return nvcc::is_flag(word) || has_cuda_extension(word);
  });
  if (first_argument == command.begin() ||
      std::none_of(first_argument, command.end(), is_nvcc_flag)) {
    return std::nullopt;
  }
  return first_argument - command.begin() - 1;
}

// Reads the variables that stand before the compiler, and gives all that nvcc takes as arguments.
nvcc::word_list arguments_of(compile& entry, const nvcc::word_list& command, std::size_t compiler,
                             const surroundings& outside) {
  nvcc::word_list first;
  nvcc::word_list last;
  for (std::size_t at = 0; at < compiler; ++at) {
    const std::string& word = command[at];
    const std::size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    if (nvcc::is_assignment(word) &&
        nvcc::is_any(name, {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"})) {
      (name == "NVCC_APPEND_FLAGS" ? last : first) =
          util::split_words(word.substr(equals + 1), util::quoting::options_file);
      entry.environment.push_back(name + '=');
    } else if (nvcc::is_assignment(word)) {
      entry.environment.push_back(word);
    }
  }
  const auto start = command.begin() + static_cast<std::ptrdiff_t>(compiler) + 1;
  const auto end = std::find_if(start, command.end(), [](const std::string& word) {
    return nvcc::is_any(word, {"&&", "||", ";", "|", ">", "2>", "2>&1"});
  });
  first.insert(first.end(), start, end);
  first.insert(first.end(), last.begin(), last.end());
  return nvcc::with_options_files(first, entry.directory, outside.read_file);
}

// True if the word at `at` is one of those that decide the images.
bool take_arch_flag(const nvcc::word_list& words, std::size_t& at, arch_flags& flags) {
  if (const auto arch = nvcc::take_value(words, at, {"-arch", "--gpu-architecture"})) {
    flags.arch = arch;
  } else if (const auto codes = nvcc::take_value(words, at, {"-code", "--gpu-code"})) {
    flags.codes.push_back(*codes);
  } else if (const auto pair = nvcc::take_value(words, at, {"-gencode", "--generate-code"})) {
    flags.gencodes.push_back(*pair);
  } else if (nvcc::is_any(words[at], {"-dlto", "--dlink-time-opt", "-lto", "--lto"})) {
    flags.lto = true;
  } else if (nvcc::is_any(words[at], {"-ptx", "--ptx"})) {
    flags.only = image_kind::ptx;
  } else if (nvcc::is_any(words[at], {"-cubin", "--cubin"})) {
    flags.only = image_kind::cubin;
  } else {
    return false;
  }
  return true;
}

// True if the word at `at` only says which files to write.
bool take_output_flag(const nvcc::word_list& words, std::size_t& at, compile& entry) {
  if (const auto output = nvcc::take_value(words, at, {"-o", "--output-file"})) {
    entry.output = util::absolute_path(entry.directory, *output);
    return true;
  }
  return nvcc::take_value(words, at,
                          {"-MF", "--dependency-output", "-MT", "--dependency-target-name"}) ||
         nvcc::is_any(words[at], {"-c", "--compile", "-fatbin", "--fatbin", "-MD", "-MMD", "-MP",
                                  "--generate-dependencies-with-compile",
                                  "--generate-nonsystem-dependencies-with-compile",
                                  "--generate-dependency-targets"});
}

}  // namespace

bool has_cuda_extension(const std::string& source) {
  return source.size() > 3 && source.compare(source.size() - 3, 3, ".cu") == 0;
}

std::optional<compile> read_nvcc_command(compile entry, const nvcc::word_list& command,
                                         const surroundings& outside) {
  const std::optional<std::size_t> compiler = find_nvcc(command);
  if (!compiler) {
    return std::nullopt;
  }
  const std::string& program = command[*compiler];
  entry.compiler =
      util::file_name(program) == program ? program : util::absolute_path(entry.directory, program);

  const nvcc::word_list words = arguments_of(entry, command, *compiler, outside);
  arch_flags flags;
  bool is_cuda = has_cuda_extension(entry.source);
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (nvcc::passes_next_word_on(words[at]) && at + 1 < words.size()) {
      entry.words.insert(entry.words.end(), {words[at], words[at + 1]});
      ++at;
    } else if (const auto language = nvcc::take_value(words, at, {"-x", "--x"})) {
      entry.words.insert(entry.words.end(), {"-x", *language});
      is_cuda = *language == "cu";
    } else if (nvcc::is_any(words[at], {"-dc", "--device-c"})) {
      entry.words.emplace_back("-rdc=true");
    } else if (!take_arch_flag(words, at, flags) && !take_output_flag(words, at, entry) &&
               (nvcc::is_flag(words[at]) ||
                util::absolute_path(entry.directory, words[at]) != entry.source)) {
      entry.words.push_back(words[at]);
    }
  }
  if (!is_cuda) {
    return std::nullopt;
  }
  entry.images =
      images_of(flags, [&](const std::string& word) { return outside.ask_compiler(entry, word); });
  return entry;
}

}  // namespace smfit::compile_db
