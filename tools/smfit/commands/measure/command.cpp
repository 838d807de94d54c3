#include "common/command.hpp"

#include <sched.h>

#include <algorithm>
#include <optional>

#include "commands/measure/lost_code.hpp"
#include "commands/measure/output.hpp"
#include "commands/measure/staleness.hpp"
#include "commands/measure/text_files.hpp"
#include "commands/measure/workers.hpp"
#include "common/options.hpp"
#include "common/text.hpp"

namespace smfit::measure {
namespace {

constexpr const char* measure_help =
    R"(usage: smfit measure <build folder> [--json | --markdown] [--write <file> | --check [<file>]]
                     [--target <name>] [--thorough] [--cache <folder>] [-j <jobs>]

Finds the passes and cubins that only repeat others, in any build that nvcc makes. It reads
compile_commands.json, and changes nothing in the build.

  --write <file>    record the result, for smfit_target(... MEASURED <file>)
  --check <file>    exit with 1 if that file no longer holds
  --check           exit with 1 if a GPU runs an older pass, and the source has newer code for it
  --json            for programs
  --markdown        for a pull request
  --target <name>   look at one CMake target only; not with --write
  --thorough        find twins by every kernel's optimized code, not by a sample; twice as slow
  --cache <folder>  where results are kept; by default ~/.cache/smfit/measure
  -j <jobs>         sources at a time; by default one for each CPU
)";

// Gives -j4 and a --check with no file the forms that cli::options reads.
std::vector<std::string> with_explicit_values(std::vector<std::string> words) {
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    const bool has_no_file =
        word + 1 == words.end() || word[1].rfind('-', 0) == 0 || file_exists(word[1] + "/.");
    if (*word == "--check" && has_no_file) {
      *word += '=';
    } else if (word->size() > 2 && word->rfind("-j", 0) == 0 && (*word)[2] != '=') {
      word->insert(2, "=");
    }
  }
  return words;
}

unsigned threads_for(const cli::options& given) {
  constexpr unsigned long most_jobs = 1024;
  const std::optional<std::string> jobs = given.value("-j");
  if (!jobs) {
    cpu_set_t usable;
    return sched_getaffinity(0, sizeof usable, &usable) == 0
               ? static_cast<unsigned>(CPU_COUNT(&usable))
               : 1;
  }
  if (jobs->empty() || jobs->size() > 4 || jobs->find_first_not_of("0123456789") != jobs->npos ||
      std::stoul(*jobs) < 1 || std::stoul(*jobs) > most_jobs) {
    throw cli::usage_error("-j takes a number from 1 to 1024, not " + cli::in_quotes(*jobs) + '.');
  }
  return static_cast<unsigned>(std::stoul(*jobs));
}

void refuse_bad_usage(const cli::options& given) {
  if (given.operands().size() != 1) {
    throw cli::usage_error("measure takes one build folder.");
  }
  for (const auto& [one, other] :
       {std::pair("--json", "--markdown"), {"--write", "--check"}, {"--write", "--target"}}) {
    if (given.has(one) && given.has(other)) {
      throw cli::usage_error(std::string(one) + " and " + other + " do not go together.");
    }
  }
  for (const char* name : {"--write", "--cache"}) {
    if (given.value(name) == "") {
      throw cli::usage_error(std::string(name) + " needs a value.");
    }
  }
}

// One run of the command.
class measurement {
 public:
  explicit measurement(const cli::options& given)
      : given_(given),
        threads_(threads_for(given)),
        build_(compile_db::read_database(given.operands().front())),
        sources_(sources_of(build_, given.value("--target"))),
        cache_(given.has("--cache") ? real_path(given.value("--cache").value_or(""))
                                    : cache::usual_folder()) {
    for (const std::string& warning : build_.warnings) {
      cli::print_error("warning: " + warning);
    }
  }

  int measure() {
    const std::optional<std::string> path = given_.value("--write");
    // It is read first, so that a wrong file costs no work.
    std::optional<measured_file> measured;
    if (path) {
      measured.emplace(*path, build_, false);
    }
    const std::vector<survey> surveys = for_each_source<survey>(survey_of);
    if (measured) {
      std::vector<record> records(surveys.size());
      std::transform(surveys.begin(), surveys.end(), records.begin(),
                     [](const survey& found) { return found.outcome; });
      measured->replace(sources_, std::move(records));
      measured->write();
    }
    const std::string name =
        path ? compile_db::source_name(build_, real_path(*path)) : "smfit-measured.json";
    cli::print(measurement_as(form(), sources_, surveys, name));
    return cli::exit_ok;
  }

  int check_file(const std::string& path) {
    const measured_file measured(path, build_, true);
    const auto check = [&](const source& file, probe& asked) {
      return check_against(measured, file, asked);
    };
    return report(for_each_source<verdict>(check),
                  "The measured file is stale. Renew it with `smfit measure --write`.");
  }

  int check_archs() {
    const lost_code_finder finder(build_, sources_);
    const auto check = [&](const source& file, probe& asked) { return finder.check(file, asked); };
    return report(for_each_source<verdict>(check),
                  "To give a GPU its own code, add it to the source's ARCHS.");
  }

 private:
  template <class Result, class Work>
  std::vector<Result> for_each_source(const Work& work) {
    const workshop shop{build_, cache_, given_.has("--thorough")};
    std::vector<Result> results(sources_.size());
    work_through(labels_of(sources_), threads_, [&](std::size_t index) {
      probe asked(sources_[index], shop);
      results[index] = work(sources_[index], asked);
      return asked.has_run_nvcc();
    });
    return results;
  }

  int report(const std::vector<verdict>& verdicts, const std::string& advice) const {
    cli::print(check_as(form(), sources_, verdicts, advice));
    const auto is_clean = [](const verdict& found) { return found.problems.empty(); };
    return std::all_of(verdicts.begin(), verdicts.end(), is_clean) ? cli::exit_ok
                                                                   : cli::exit_not_met;
  }

  format form() const {
    if (given_.has("--json")) {
      return format::json;
    }
    return given_.has("--markdown") ? format::markdown : format::text;
  }

  const cli::options& given_;
  unsigned threads_;
  compile_db::database build_;
  std::vector<source> sources_;
  cache cache_;
};

int run_measure(const std::vector<std::string>& arguments) {
  using cli::takes;
  const cli::options given(with_explicit_values(arguments), {{"--json"},
                                                             {"--markdown"},
                                                             {"--write", takes::value},
                                                             {"--check", takes::value},
                                                             {"--target", takes::value},
                                                             {"--thorough"},
                                                             {"--cache", takes::value},
                                                             {"-j", takes::value}});
  refuse_bad_usage(given);
  measurement run(given);
  const std::optional<std::string> checked = given.value("--check");
  if (!checked) {
    return run.measure();
  }
  return checked->empty() ? run.check_archs() : run.check_file(*checked);
}

}  // namespace
}  // namespace smfit::measure

namespace smfit::cli {

extern const command measure_command{"measure", "find the passes and cubins that a build repeats",
                                     measure::measure_help, measure::run_measure};

}  // namespace smfit::cli
