// smfit compile: reads its own options and the programs that stand before nvcc.
#include "cli/command.hpp"

#include <cstdio>

#include "cli/compile/output.hpp"
#include "compile/ccache.hpp"
#include "compile/log.hpp"
#include "compile/source.hpp"
#include "util/files.hpp"
#include "util/options.hpp"
#include "util/paths.hpp"
#include "util/text.hpp"

namespace smfit::cli {
namespace {

using nvcc::word_list;

constexpr const char* compile_help =
    R"(usage: smfit compile [<option>...] [ccache | sccache] <nvcc> <argument>...
       smfit compile --summary <log>

Runs nvcc's own steps, and skips those whose results it has stored. Every cubin and PTX is the one
that nvcc makes, unless an option of the second group is given. Any other command is run as it is.

  --verbose          say what the store had, or why plain nvcc runs
  --log <file>       add a line about this compile to the file
  --summary <log>    show the hits, the misses and the costliest compiles in that file
  --recheck          compile in spite of a hit, and fail if the result is another

  --drop-repeats     leave out the cubins and PTX that only repeat others
  --share            optimize a program once where several architectures have the same
  --across-10.0      share also between GPUs before 10.0 and later ones, though nvcc optimizes
                     differently for them
  --measured <file>  share, and spare the comparing where `smfit measure --write` has the answer

The store is in SMFIT_CACHE_DIR, or else in ~/.cache/smfit. SMFIT_CACHE_SIZE is its limit, which is
10G by default. A limit of 0 turns it off.
)";

compile::settings settings_from(const options& given) {
  const bool across_10 = given.has("--across-10.0");
  return {{given.has("--share") || across_10 || given.has("--measured"), across_10,
           given.has("--drop-repeats")},
          given.value("--measured").value_or(""),
          store::settings_of_user(),
          given.has("--recheck")};
}

int show(const compile::messages& said, int status) {
  print(said.output);
  std::fwrite(said.errors.data(), 1, said.errors.size(), stderr);
  return status;
}

void report(const options& given, const compile::outcome& done) {
  if (given.has("--verbose")) {
    print_error((done.object.empty() ? "" : done.object + ": ") + description_of(done));
  }
  try {
    if (const auto log = given.value("--log"); log && !done.object.empty()) {
      compile::append_to_log(*log, done);
    }
  } catch (const error& problem) {
    print_error(std::string("warning: ") + problem.what());
  }
}

// Only a compile that goes into a log needs this program to outlive it.
int run_plainly(const options& given, const word_list& command, const word_list& variables,
                compile::outcome done) {
  if (!given.has("--log") || done.object.empty()) {
    report(given, done);
    os::become(command, variables);
  }
  const os::interruption_guard guard;
  const os::process_result result = os::run({command, "", variables, true});
  done.runs.push_back({nvcc::tool::nvcc, std::nullopt, result.cpu_seconds, result.peak_bytes});
  report(given, done);
  return show({result.output, result.errors}, result.status);
}

std::optional<int> run_through_ccache(const nvcc::invocation& command, const word_list& own_options,
                                      const compile::choices& chosen) {
  const std::string choices{chosen.shares ? 's' : '-', chosen.across_10 ? 'a' : '-',
                            chosen.drops_repeats ? 'd' : '-'};
  const os::interruption_guard guard;
  const os::temporary_folder folder;
  const auto process = compile::through_ccache(command, own_options, choices, folder.path());
  if (!process) {
    return std::nullopt;
  }
  const os::process_result result = os::run(*process);
  return show({result.output, result.errors}, result.status);
}

// Returns the object's path, if the command surely compiles to one that it names.
std::string object_of(const word_list& command) {
  try {
    const auto path = nvcc::last_value(command, {"-o", "--output-file"});
    return path && nvcc::compiles_to_object(command) ? real_path(*path) : "";
  } catch (const error&) {
    return "";
  }
}

int run_nvcc(const options& given, const word_list& own_options, nvcc::invocation command) {
  const compile::settings wanted = settings_from(given);
  command.command = compile::without_ccache_key(command.command);
  if (command.has_cache("ccache")) {
    if (nvcc::compiles_to_object(command.command) && !wanted.rechecks) {
      if (const std::optional<int> status =
              run_through_ccache(command, own_options, wanted.chosen)) {
        return *status;
      }
    }
    command.cache.clear();
  }
  // A tool that runs smfit again must not take it for ccache's call.
  command.variables.emplace_back(compile::options_variable);
  compile::outcome done = compile::compile_source(command, wanted);
  if (!done.plain_because.empty()) {
    done.object = done.object.empty() ? object_of(command.command) : done.object;
    if (!command.cache.empty()) {
      command.command.insert(command.command.begin(), command.cache);
    }
    return run_plainly(given, command.command, command.variables, done);
  }
  show(done.said, done.status);
  for (const std::string& complaint : done.complaints) {
    print_error(complaint);
  }
  if (done.status == 0) {
    report(given, done);
  }
  return done.status;
}

int run_compile(const word_list& arguments) {
  const options given(arguments,
                      {{"--verbose"},
                       {"--log", takes::value},
                       {"--summary", takes::value},
                       {"--recheck"},
                       {"--drop-repeats"},
                       {"--share"},
                       {"--across-10.0"},
                       {"--measured", takes::value}},
                      operands_are::last);
  const word_list& words = given.operands();
  if (const auto log = given.value("--summary")) {
    if (!words.empty()) {
      throw usage_error("--summary takes a log, and no command.");
    }
    print(summary_of_log(*log));
    return exit_ok;
  }
  if (words.empty()) {
    throw usage_error("compile needs the compiler and its arguments.");
  }
  // ccache first asks for the preprocessed text. If that fails, it runs the compile and keeps
  // nothing.
  if (compile::is_taken_for_a_compiler()) {
    throw error("ccache would give stale objects here. Put it last: smfit compile ccache nvcc ...");
  }
  const word_list own_options(arguments.begin(),
                              arguments.end() - static_cast<std::ptrdiff_t>(words.size()));
  // Two lists have been joined, as when MEASURED meets a launcher that the user has set.
  if (words.size() > 1 && file_name(words[0]) == "smfit" && words[1] == "compile") {
    word_list joined = own_options;
    joined.insert(joined.end(), words.begin() + 2, words.end());
    return run_compile(joined);
  }

  const nvcc::invocation command = nvcc::invocation_in(words);
  const std::string program = command.command.empty() ? "" : command.command.front();
  if (nvcc::names_nvcc(program)) {
    return run_nvcc(given, own_options, compile::with_linked_cache_named(command));
  }
  compile::outcome done;
  done.plain_because = in_quotes(program) + " is not nvcc, ccache or sccache";
  return run_plainly(given, words, {}, done);
}

}  // namespace

extern const command compile_command{
    "compile", "run nvcc, and skip the steps that it has done before", compile_help, run_compile};

}  // namespace smfit::cli
