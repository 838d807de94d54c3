#include "nvcc/recorded_command.hpp"

#include <algorithm>

#include "util/paths.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::nvcc {
namespace {

// Returns the compiler's word, or else the end of the command.
word_list::const_iterator find_nvcc(const word_list& command) {
  const auto named = std::find_if(command.begin(), command.end(), [](const std::string& word) {
    return names_nvcc(word) || (!is_assignment(word) && util::file_name(word) == "nvcc_wrapper");
  });
  // A wrapper with a name of its own is known by flags that only nvcc takes.
  const auto is_nvcc_flag = [](const std::string& word) {
    return is_any(word.substr(0, word.find('=')),
                  {"-gencode", "--generate-code", "--gpu-architecture",
                   "-forward-unknown-to-host-compiler"}) ||
           starts_with(word, "-arch=sm_") || starts_with(word, "-arch=compute_");
  };
  const auto arguments = first_argument_of(command);
  const bool is_wrapped = named == command.end() && arguments != command.begin() &&
                          std::any_of(arguments, command.end(), is_nvcc_flag);
  return is_wrapped ? arguments - 1 : named;
}

}  // namespace

word_list::const_iterator first_argument_of(const word_list& command) {
  return std::find_if(command.begin(), command.end(), [](const std::string& word) {
    return is_flag(word) || ends_with(word, ".cu");
  });
}

std::string program_from(const std::string& directory, const std::string& word) {
  return util::file_name(word) == word ? word : util::absolute_path(directory, word);
}

std::optional<invocation> recorded_compile(const word_list& command, const std::string& directory,
                                           const std::string& source,
                                           const file_reader& read_file) {
  const auto compiler = find_nvcc(command);
  if (compiler == command.end()) {
    return std::nullopt;
  }
  const auto end = std::find_if(compiler, command.end(), [](const std::string& word) {
    return is_any(word, {"&&", "||", ";", "|", ">", "2>", "2>&1"});
  });
  // The flags in this program's own environment are no part of the record, so they stay out.
  invocation typed{{compiler, end}, directory, {"NVCC_PREPEND_FLAGS=", "NVCC_APPEND_FLAGS="}};
  invocation run{{program_from(directory, *compiler)}, directory};
  for (const std::string& setting :
       util::filtered(word_list(command.begin(), compiler), &is_assignment)) {
    const std::string name = setting.substr(0, setting.find('=') + 1);
    typed.variables.push_back(setting);
    run.variables.push_back(is_any(name, {typed.variables[0], typed.variables[1]}) ? name
                                                                                   : setting);
  }
  util::append(run.command, arguments_of(typed, read_file));
  const auto language = last_value(run.command, {"-x", "--x"});
  const bool is_cuda = language ? *language == "cu" : ends_with(source, ".cu");
  return is_cuda ? std::optional(run) : std::nullopt;
}

}  // namespace smfit::nvcc
