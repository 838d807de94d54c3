#include "compile/ccache.hpp"

#include "compile/step_store.hpp"
#include "nvcc/dependencies.hpp"
#include "os/system.hpp"
#include "util/digest.hpp"
#include "util/files.hpp"
#include "util/json.hpp"
#include "util/paths.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::compile {
namespace {

constexpr std::string_view key_option = "-DSMFIT_CCACHE_KEY=";

// Returns the cache that a program is a link to, or else nothing.
std::string cache_behind(const std::string& path) {
  const std::string real = util::real_path(path);
  return nvcc::is_any(util::file_name(real), {"ccache", "sccache"}) ? real : "";
}

}  // namespace

nvcc::invocation with_linked_cache_named(nvcc::invocation command) {
  std::string& compiler = command.command.front();
  const std::string name = util::file_name(compiler);
  const std::vector<std::string> on_path = util::programs_in(command.variable("PATH"), name);
  if (name == compiler && !on_path.empty()) {
    compiler = on_path.front();
  }
  const std::string cache = cache_behind(compiler);
  const std::string* real = util::first_where(
      on_path, [](const std::string& path) { return cache_behind(path).empty(); });
  if (!cache.empty() && real != nullptr) {
    command.cache = command.cache.empty() ? cache : command.cache;
    compiler = *real;
  }
  return command;
}

std::optional<os::process_result> run_through_ccache(const nvcc::invocation& command,
                                                     const nvcc::word_list& options,
                                                     const choices& chosen) {
  const os::interruption_guard guard;
  const os::temporary_folder folder;
  nvcc::word_list words = nvcc::with_short_dependency_options(command.command);
  const nvcc::word_list arguments = nvcc::arguments_of(command);
  const bool has_dependency_option = nvcc::names_dependency_file(arguments);
  const os::process_result prefix =
      os::run({{command.cache, "--get-config", "prefix_command"}, "", command.variables, true});
  // ccache splits its prefix at spaces.
  if (nvcc::leaves_out_system_headers(arguments) ||
      (has_dependency_option && !nvcc::has_flag(words, {"-MD"})) || !prefix.succeeded() ||
      os::own_path().find(' ') != std::string::npos) {
    return std::nullopt;
  }
  if (!has_dependency_option) {
    util::append(words, {"-MD", "-MF", folder.path() + "/unwanted.d"});
  }

  // ccache's key has neither its prefix nor these variables, nor the options files that they name.
  util::digest key;
  key.add(edition_of_rules).add(chosen.as_key()).add(command.variable("NVCC_CCBIN"));
  for (const std::string& word : nvcc::arguments_of({{words.front(), ""}, "", command.variables})) {
    key.add(word);
  }
  words.push_back(std::string(key_option) + key.text());
  words.insert(words.begin(), command.cache);

  os::process process{words, "", command.variables, true};
  util::append(process.variables,
               {"CCACHE_DEPEND=1", "CCACHE_DIRECT=1", "CCACHE_CPP2=1", "CCACHE_NODEPEND",
                "CCACHE_NODIRECT", "CCACHE_NOCPP2", "TMPDIR=" + folder.path(),
                "CCACHE_PREFIX=" + util::join(util::split_at(prefix.output, "\n"), "") + ' ' +
                    os::own_path(),
                options_variable + ('=' + util::json(options).document())});
  return os::run(process);
}

nvcc::word_list without_ccache_key(const nvcc::word_list& command) {
  return nvcc::without_options(
      command, [&command](std::size_t at) { return starts_with(command[at], key_option); });
}

bool is_taken_for_a_compiler() {
  return os::variable(options_variable).empty() && util::file_name(os::parent_path()) == "ccache";
}

}  // namespace smfit::compile
