// smfit compile: reads its own options and the programs that stand before nvcc.
#include "cli/command.hpp"

#include "cli/compile/source.hpp"
#include "nvcc/options.hpp"
#include "os/system.hpp"
#include "util/files.hpp"
#include "util/json.hpp"
#include "util/options.hpp"
#include "util/paths.hpp"
#include "util/text.hpp"

namespace smfit::compile {
namespace {

using nvcc::word_list;

constexpr const char* compile_help =
    R"(usage: smfit compile [<option>...] [ccache | sccache] <nvcc> <argument>...
       smfit compile --summary <log>

Runs nvcc's own steps, and optimizes a program once where several architectures have the same. The
object has the images that nvcc would give it. Any other command is run as it is.

  --drop-repeats     also leave out the cubins and PTX that only repeat others
  --across-10.0      also share between GPUs before 10.0 and later ones, though nvcc optimizes
                     differently for them
  --measured <file>  spare the comparing where a file of `smfit measure --write` has the answer
  --verbose          say what was shared, or why plain nvcc runs
  --log <file>       add a line about this compile to the file
  --summary <log>    show what the compiles in that file have saved
)";

struct launch {
  // What `env` sets.
  word_list variables;
  // ccache or sccache, if there is one.
  std::string cache;
  word_list compiler;

  bool has_cache(std::string_view name) const { return util::file_name(cache) == name; }
};

// `compiler` starts with the first word that is neither `env` with variables, nor a cache.
launch launch_in(const word_list& words) {
  launch found;
  auto word = words.begin();
  for (; word != words.end(); ++word) {
    const std::string name = util::file_name(*word);
    const bool is_env = name == "env" && word + 1 != words.end() && !nvcc::is_flag(word[1]);
    if (found.cache.empty() && nvcc::is_any(name, {"ccache", "sccache"})) {
      found.cache = *word;
    } else if (word != words.begin() && nvcc::is_assignment(*word) &&
               !detail::starts_with(*word, "PATH=")) {
      found.variables.push_back(*word);
    } else if (!is_env) {
      break;
    }
  }
  found.compiler.assign(word, words.end());
  return found;
}

// Only for a miss does ccache run the compiler, and then through CCACHE_PREFIX, which takes no
// arguments. So the options go by a variable, which main() looks for.
[[noreturn]] void hand_to_ccache(launch wanted, const word_list& options,
                                 const util::options& given) {
  wanted.variables.push_back("CCACHE_PREFIX=" + os::own_path() + ' ' +
                             os::variable("CCACHE_PREFIX"));
  wanted.variables.push_back(cli::compile_options_variable +
                             ('=' + util::json(options).document()));
  // It does nothing in a compile, and keeps these objects apart from plain nvcc's in the cache.
  wanted.compiler.push_back(std::string("-Xnvlink=--smfit") +
                            (given.has("--drop-repeats") ? "-drop-repeats" : "") +
                            (given.has("--across-10.0") ? "-across" : ""));
  wanted.compiler.insert(wanted.compiler.begin(), wanted.cache);
  os::become(wanted.compiler, wanted.variables);
}

void report(const util::options& given, const outcome& done) {
  if (given.has("--verbose")) {
    util::print_error((done.object.empty() ? "" : done.object + ": ") + describe(done));
  }
  try {
    if (const auto log = given.value("--log"); log && !done.object.empty()) {
      append_to_log(*log, done);
    }
  } catch (const util::error& problem) {
    util::print_error(std::string("warning: ") + problem.what());
  }
}

std::string object_named_in(const word_list& command) {
  try {
    const auto path = nvcc::last_value(command, {"-o", "--output-file"});
    return path && nvcc::has_flag(command, {"-c", "-dc"}) ? util::real_path(*path) : "";
  } catch (const util::error&) {
    return "";
  }
}

int run_compile(const word_list& arguments) {
  using util::takes;
  const util::options given(arguments,
                            {{"--drop-repeats"},
                             {"--across-10.0"},
                             {"--measured", takes::value},
                             {"--verbose"},
                             {"--log", takes::value},
                             {"--summary", takes::value}},
                            util::operands_are::last);
  const word_list& command = given.operands();
  if (const auto log = given.value("--summary")) {
    if (!command.empty()) {
      throw util::usage_error("--summary takes a log, and no command.");
    }
    util::print(summary_of_log(*log));
    return cli::exit_ok;
  }
  if (command.empty()) {
    throw util::usage_error("compile needs the compiler and its arguments.");
  }
  const word_list options(arguments.begin(),
                          arguments.end() - static_cast<std::ptrdiff_t>(command.size()));
  // Two lists have been joined, as when MEASURED meets a launcher that the user has set.
  if (command.size() > 1 && util::file_name(command[0]) == "smfit" && command[1] == "compile") {
    word_list joined = options;
    joined.insert(joined.end(), command.begin() + 2, command.end());
    return run_compile(joined);
  }

  launch wanted = launch_in(command);
  outcome done;
  if (wanted.compiler.empty() || !nvcc::names_nvcc(wanted.compiler.front())) {
    done.plain_because = util::in_quotes(wanted.compiler.empty() ? "" : wanted.compiler.front()) +
                         " is not nvcc, ccache or sccache";
  } else if (!wanted.has_cache("ccache")) {
    done.object = object_named_in(wanted.compiler);
    if (wanted.cache.find('/') != std::string::npos) {
      wanted.cache = util::absolute_path(util::real_path(""), wanted.cache);
    }
    const int status = compile_source({wanted.compiler, "", wanted.variables, wanted.cache},
                                      {given.has("--drop-repeats"), given.has("--across-10.0")},
                                      given.value("--measured").value_or(""), done);
    if (done.plain_because.empty()) {
      if (status == 0) {
        report(given, done);
      }
      return status;
    }
  } else if (os::own_path().find(' ') == std::string::npos) {
    hand_to_ccache(wanted, options, given);
  } else {
    done.object = object_named_in(wanted.compiler);
    done.plain_because = "ccache cannot run smfit from a path that has a space";
  }
  report(given, done);
  os::become(command);
}

}  // namespace
}  // namespace smfit::compile

namespace smfit::cli {

extern const command compile_command{"compile",
                                     "run nvcc, and share the work that its passes repeat",
                                     compile::compile_help, compile::run_compile};

}  // namespace smfit::cli
