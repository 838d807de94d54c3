#include "cli/command.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

#include "cli/measure/output.hpp"
#include "measure/lost_code.hpp"
#include "measure/recorded.hpp"
#include "os/system.hpp"
#include "util/files.hpp"
#include "util/options.hpp"
#include "util/parallel.hpp"
#include "util/paths.hpp"
#include "util/text.hpp"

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

// Gives -j4 and a --check with no file the forms that util::options reads.
std::vector<std::string> with_explicit_values(std::vector<std::string> words) {
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    const bool has_no_file =
        word + 1 == words.end() || word[1].rfind('-', 0) == 0 || util::is_folder(word[1]);
    if (*word == "--check" && has_no_file) {
      *word += '=';
    } else if (word->size() > 2 && word->rfind("-j", 0) == 0 && (*word)[2] != '=') {
      word->insert(2, "=");
    }
  }
  return words;
}

unsigned threads_for(const util::options& given) {
  constexpr unsigned long most_jobs = 1024;
  const std::optional<std::string> jobs = given.value("-j");
  if (!jobs) {
    return os::usable_cores();
  }
  if (jobs->empty() || jobs->size() > 4 || jobs->find_first_not_of("0123456789") != jobs->npos ||
      std::stoul(*jobs) < 1 || std::stoul(*jobs) > most_jobs) {
    throw util::usage_error("-j takes a number from 1 to 1024, not " + util::in_quotes(*jobs) +
                            '.');
  }
  return static_cast<unsigned>(std::stoul(*jobs));
}

void refuse_bad_usage(const util::options& given) {
  if (given.operands().size() != 1) {
    throw util::usage_error("measure takes one build folder.");
  }
  for (const auto& [one, other] :
       {std::pair("--json", "--markdown"), {"--write", "--check"}, {"--write", "--target"}}) {
    if (given.has(one) && given.has(other)) {
      throw util::usage_error(std::string(one) + " and " + other + " do not go together.");
    }
  }
  for (const char* name : {"--write", "--cache"}) {
    if (given.value(name) == "") {
      throw util::usage_error(std::string(name) + " needs a value.");
    }
  }
}

// One run of the command.
class measurement {
 public:
  explicit measurement(const util::options& given)
      : given_(given),
        threads_(threads_for(given)),
        build_(compile_db::read_database(given.operands().front())),
        sources_(measure::sources_of(build_, given.value("--target"))) {
    const std::string path = given.value("--write").value_or(given.value("--check").value_or(""));
    bench_ = {store::settings_of_user(),
              path.empty() ? build_.source_folder + "/smfit-measured.json" : path,
              given.has("--thorough")};
    if (const auto folder = given.value("--cache")) {
      bench_.store.folder = util::real_path(*folder);
    }
    if (const std::string trouble = store::result_store(bench_.store).trouble(); !trouble.empty()) {
      util::print_error("warning: no result is kept: " + trouble + '.');
    }
    for (const std::string& warning : build_.warnings) {
      util::print_error("warning: " + warning);
    }
  }

  int survey_all() {
    const std::optional<std::string> path = given_.value("--write");
    // It is read first, so that a wrong file costs no work.
    std::optional<measure::recorded> measured;
    if (path) {
      measured.emplace(*path, build_, true);
    }
    const std::vector<measure::survey> surveys =
        for_each_source<measure::survey>(measure::survey_of);
    if (measured) {
      measured->write(sources_, surveys);
    }
    const std::string folder = folder_of(build_.path);
    declaration_style style{
        file_exists(folder + "/smfit-plan.json") && !file_exists(folder + "/CMakeCache.txt"), ""};
    if (path) {
      style.measured = style.is_for_setup_py ? real_path(*path)
                                             : compile_db::source_name(build_, real_path(*path));
    }
    util::print(measurement_as(form(), sources_, surveys, style));
    return exit_ok;
  }

  int check_file(const std::string& path) {
    const measure::recorded measured(path, build_, false);
    const std::vector<measure::source_check> checks = for_each_source<measure::source_check>(
        [&](const measure::source& file, measure::workshop& shop) {
          return measured.check(file, shop);
        });
    const auto is_matched = [](const measure::source_check& found) {
      return found.how == measure::source_check::basis::compared ||
             found.how == measure::source_check::basis::unchanged;
    };
    if (std::none_of(checks.begin(), checks.end(), is_matched)) {
      return report(checks, false,
                    "The file has no entry for this build's sources, toolkit and images. Add them "
                    "with `smfit measure --write`.");
    }
    const bool holds = has_no_problem(checks);
    return report(checks, holds,
                  holds ? "The measured file holds."
                        : "The measured file is stale. Renew it with `smfit measure --write`.");
  }

  int check_archs() {
    const measure::lost_code_finder finder(build_, sources_);
    const std::vector<measure::source_check> checks = for_each_source<measure::source_check>(
        [&](const measure::source& file, measure::workshop& shop) {
          return finder.check(file, shop);
        });
    const bool holds = has_no_problem(checks);
    return report(
        checks, holds,
        holds ? "No GPU loses code." : "To give a GPU its own code, add it to the source's ARCHS.");
  }

 private:
  template <class Result, class Work>
  std::vector<Result> for_each_source(const Work& work) {
    const std::vector<std::string> labels = labels_of(sources_);
    std::vector<Result> results(sources_.size());
    std::atomic<std::size_t> done{0};
    const os::interruption_guard guard;
    try {
      util::in_parallel(sources_.size(), threads_, [&](std::size_t index) {
        measure::workshop shop(bench_);
        results[index] = work(sources_[index], shop);
        const std::string count = std::to_string(++done) + '/' + std::to_string(labels.size());
        if (shop.has_compiled()) {
          util::print_error('[' + count + "] " + labels[index]);
        }
      });
    } catch (const os::interrupted&) {
      util::print_error("stopped. The same command goes on from here.");
      throw;
    }
    return results;
  }

  static bool has_no_problem(const std::vector<measure::source_check>& checks) {
    return std::all_of(checks.begin(), checks.end(),
                       [](const measure::source_check& found) { return found.problems.empty(); });
  }

  int report(const std::vector<measure::source_check>& checks, bool passes,
             const std::string& conclusion) const {
    util::print(check_as(form(), sources_, checks, conclusion));
    return passes ? exit_ok : exit_not_met;
  }

  format form() const {
    if (given_.has("--json")) {
      return format::json;
    }
    return given_.has("--markdown") ? format::markdown : format::text;
  }

  const util::options& given_;
  unsigned threads_;
  compile_db::database build_;
  std::vector<measure::source> sources_;
  measure::bench bench_;
};

int run_measure(const std::vector<std::string>& arguments) {
  using util::takes;
  const util::options given(with_explicit_values(arguments), {{"--json"},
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
    return run.survey_all();
  }
  return checked->empty() ? run.check_archs() : run.check_file(*checked);
}

}  // namespace

extern const command measure_command{"measure", "find the passes and cubins that a build repeats",
                                     measure_help, run_measure};

}  // namespace smfit::cli
