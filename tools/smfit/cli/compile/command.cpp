#include "cli/command.hpp"

#include "cli/compile/output.hpp"
#include "compile/ccache.hpp"
#include "compile/command.hpp"
#include "compile/log.hpp"
#include "util/paths.hpp"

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

void report(const parsed_options& options, const compile::compile_outcome& outcome) {
  if (options.has("--verbose")) {
    print_error((outcome.object.empty() ? "" : outcome.object + ": ") + description_of(outcome));
  }
  try {
    if (const auto log = options.value("--log"); log && !outcome.object.empty()) {
      compile::append_to_log(*log, outcome);
    }
  } catch (const error& problem) {
    print_warnings({problem.what()});
  }
}

int compile_and_show(const parsed_options& options, const word_list& option_words) {
  const bool across_10 = options.has("--across-10.0");
  const compile::choices chosen{options.has("--share") || across_10 || options.has("--measured"),
                                across_10, options.has("--drop-repeats")};
  compile::compile_outcome outcome = compile::compile_command(
      options.operands(), option_words,
      {chosen, options.value("--measured").value_or(""), {}, options.has("--recheck")});
  const bool is_plain = !outcome.plain_because.empty();
  // Only a compile that goes into a log needs this program to outlive it.
  if (is_plain && (!options.has("--log") || outcome.object.empty())) {
    report(options, outcome);
    os::become(outcome.plain_run.words, outcome.plain_run.variables);
  }
  if (is_plain) {
    compile::run_plainly(outcome);
  }
  print(outcome.said.output);
  print_to_errors(outcome.said.errors);
  for (const std::string& complaint : outcome.complaints) {
    print_error(complaint);
  }
  if (is_plain || (outcome.status == 0 && !outcome.is_from_ccache)) {
    report(options, outcome);
  }
  return outcome.status;
}

int run_compile(const word_list& arguments) {
  const parsed_options options(arguments,
                               {{"--verbose"},
                                {"--log", takes::value},
                                {"--summary", takes::value},
                                {"--recheck"},
                                {"--drop-repeats"},
                                {"--share"},
                                {"--across-10.0"},
                                {"--measured", takes::value}},
                               operands_are::last);
  const word_list& words = options.operands();
  if (const auto log = options.value("--summary")) {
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
  const word_list option_words(arguments.begin(),
                               arguments.end() - static_cast<std::ptrdiff_t>(words.size()));
  // Two lists have been joined, as when MEASURED meets a launcher that the user has set.
  if (words.size() > 1 && file_name(words[0]) == "smfit" && words[1] == "compile") {
    word_list joined = option_words;
    joined.insert(joined.end(), words.begin() + 2, words.end());
    return run_compile(joined);
  }

  return compile_and_show(options, option_words);
}

}  // namespace

extern const command compile_command{
    "compile", "run nvcc, and skip the steps that it has done before", compile_help, run_compile};

}  // namespace smfit::cli
