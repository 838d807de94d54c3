#include "formats/compile_db/nvcc_command.hpp"

#include <algorithm>

#include "formats/compile_db/arch_flags.hpp"
#include "nvcc/options.hpp"
#include "util/error.hpp"
#include "util/paths.hpp"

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

// The flags in this program's own environment are no part of the database, so they stay out.
nvcc::invocation invocation_of(const compile& entry, const nvcc::word_list& command,
                               std::size_t compiler, const surroundings& outside) {
  const auto start = command.begin() + static_cast<std::ptrdiff_t>(compiler);
  const auto end = std::find_if(start, command.end(), [](const std::string& word) {
    return nvcc::is_any(word, {"&&", "||", ";", "|", ">", "2>", "2>&1"});
  });
  nvcc::invocation typed{
      {start, end}, entry.directory, {"NVCC_PREPEND_FLAGS=", "NVCC_APPEND_FLAGS="}};
  nvcc::invocation run{{}, entry.directory};
  for (auto word = command.begin(); word != start; ++word) {
    if (nvcc::is_assignment(*word)) {
      const std::string name = word->substr(0, word->find('=') + 1);
      typed.variables.push_back(*word);
      run.variables.push_back(nvcc::is_any(name, {typed.variables[0], typed.variables[1]}) ? name
                                                                                           : *word);
    }
  }
  run.command = nvcc::arguments_of(typed, outside.read_file);
  run.command.insert(run.command.begin(), util::file_name(*start) == *start
                                              ? *start
                                              : util::absolute_path(entry.directory, *start));
  return run;
}

// Takes the word at `at` if it is one of those that decide the images.
void take_arch_flag(const nvcc::word_list& words, std::size_t& at, arch_flags& flags) {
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
  }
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
  entry.run = invocation_of(entry, command, *compiler, outside);
  const nvcc::word_list& words = entry.run.command;
  const auto language = nvcc::last_value(words, {"-x", "--x"});
  if (language ? *language != "cu" : !has_cuda_extension(entry.source)) {
    return std::nullopt;
  }
  if (const auto output = nvcc::last_value(words, {"-o", "--output-file"})) {
    entry.output = util::absolute_path(entry.directory, *output);
  }
  arch_flags flags;
  nvcc::for_each_option(words, [&](std::size_t& at) { take_arch_flag(words, at, flags); });
  entry.images =
      images_of(flags, [&](const std::string& word) { return outside.ask_compiler(entry, word); });
  return entry;
}

}  // namespace smfit::compile_db
