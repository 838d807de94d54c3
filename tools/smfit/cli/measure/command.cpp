#include "cli/command.hpp"

#include "cli/measure/output.hpp"
#include "measure/measurement.hpp"
#include "os/system.hpp"
#include "util/files.hpp"

namespace smfit::cli {
namespace {

constexpr const char* measure_help =
    R"(usage: smfit measure <build folder> [--json | --markdown] [--write <file> | --check [<file>]]
                     [--target <name>] [--thorough] [--cache <folder>] [-j <jobs>]

Finds the passes and cubins that only repeat others, in any build that nvcc makes. It reads
compile_commands.json, and changes nothing in the build.

  --write <file>    record the result, which spares `smfit compile` and MEASURED the comparing
  --check <file>    exit with 1 if that file no longer holds
  --check           exit with 1 if a GPU runs an older pass, and the source has newer code for it
  --json            for programs
  --markdown        for a pull request
  --target <name>   look at one CMake target only; not with --write
  --thorough        compile everything again, whatever the store has
  --cache <folder>  the store; by default that of `smfit compile`
  -j <jobs>         sources at a time; by default one for each CPU
)";

// Gives -j4 and a --check with no file the forms that util::parsed_options reads.
std::vector<std::string> with_explicit_values(std::vector<std::string> words) {
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    const bool has_no_file =
        word + 1 == words.end() || starts_with(word[1], "-") || util::is_folder(word[1]);
    if (*word == "--check" && has_no_file) {
      *word += '=';
    } else if (word->size() > 2 && word->rfind("-j", 0) == 0 && (*word)[2] != '=') {
      word->insert(2, "=");
    }
  }
  return words;
}

unsigned threads_for(const parsed_options& options) {
  const std::optional<std::string> jobs = options.value("-j");
  const std::uint64_t count = jobs ? whole_number(*jobs).value_or(0) : os::usable_cores();
  if (jobs && (count < 1 || count > 1024)) {
    throw usage_error("-j takes a number from 1 to 1024, not " + in_quotes(*jobs) + '.');
  }
  return static_cast<unsigned>(count);
}

measure::request request_of(const parsed_options& options) {
  if (options.operands().size() != 1) {
    throw usage_error("measure takes one build folder.");
  }
  options.refuse_both("--json", "--markdown");
  options.refuse_both("--write", "--check");
  options.refuse_both("--write", "--target");
  for (const std::string name : {"--write", "--cache"}) {
    if (options.value(name) == "") {
      throw usage_error(name + " needs a value.");
    }
  }
  const auto show = [](const measure::source& file, std::size_t finished, std::size_t total) {
    print_error('[' + std::to_string(finished) + '/' + std::to_string(total) + "] " + file.label);
  };
  return {options.operands().front(),
          options.value("--target"),
          options.value("--write").value_or(options.value("--check").value_or("")),
          options.value("--cache"),
          options.has("--thorough"),
          threads_for(options),
          show};
}

int show_surveys(const parsed_options& options, const measure::measurement& run) {
  const std::vector<measure::survey> surveys = run.survey_all();
  const declaration_style style = style_for(run.build(), options.value("--write"));
  print(options.has("--json") ? as_json(surveys)
                              : as_text(surveys, options.has("--markdown"), style));
  return exit_ok;
}

int show_checks(const parsed_options& options, const measure::measurement& run) {
  const std::vector<measure::source_check> checks = run.check_all();
  const auto has_entry = [](const auto& check) {
    return check.how == basis::compared || check.how == basis::unchanged;
  };
  bool passes = all_of(checks, [](const auto& check) { return check.problems.empty(); });
  std::string conclusion;
  if (options.value("--check") == "") {
    conclusion =
        passes ? "No GPU loses code." : "To give a GPU its own code, add it to the source's ARCHS.";
  } else if (any_of(checks, has_entry)) {
    conclusion = passes ? "The measured file holds."
                        : "The measured file is stale. Renew it with `smfit measure --write`.";
  } else {
    passes = false;
    conclusion =
        "The file has no entry for this build's sources, toolkit and images. Add them with `smfit "
        "measure --write`.";
  }
  print(options.has("--json") ? as_json(checks)
                              : as_text(checks, options.has("--markdown"), conclusion));
  return passes ? exit_ok : exit_not_met;
}

int run_measure(const std::vector<std::string>& arguments) {
  const parsed_options options(with_explicit_values(arguments), {{"--json"},
                                                                 {"--markdown"},
                                                                 {"--write", takes::value},
                                                                 {"--check", takes::value},
                                                                 {"--target", takes::value},
                                                                 {"--thorough"},
                                                                 {"--cache", takes::value},
                                                                 {"-j", takes::value}});
  const measure::measurement run(request_of(options));
  print_warnings(run.warnings());
  const os::interruption_guard guard;
  try {
    return options.has("--check") ? show_checks(options, run) : show_surveys(options, run);
  } catch (const os::interrupted&) {
    print_error("stopped. The same command goes on from here.");
    throw;
  }
}

}  // namespace

extern const command measure_command{"measure", "find the passes and cubins that a build repeats",
                                     measure_help, run_measure};

}  // namespace smfit::cli
