#include "cli/command.hpp"

#include <algorithm>

#include "check/judge.hpp"
#include "cli/diff/output.hpp"
#include "util/options.hpp"
#include "util/text.hpp"

namespace smfit::cli {
namespace {

constexpr const char* diff_help = R"(usage: smfit diff [<option>...] <before> <after>

Compares two nvcc builds, each given as a build folder or a compile_commands.json. For each source
it shows the GPUs that gain or lose code or load another image, and then the totals.

Or it compares two binaries, wheels or folders of them: the kernels that each GPU can launch, its
oldest driver, and the kernels that grew.

  --gpus <list>        compare only these GPUs, such as "8.0 9.0+PTX"; +PTX adds later GPUs
  --policy <file>      accept the losses that its rules name
  --strict             also fail where a cubin becomes PTX, or a GPU gets older source
  --json, --markdown   the form of the output

Exit status: 0 fine, 1 a GPU loses code, 2 wrong usage or unreadable input.
)";

std::optional<std::vector<capability>> chosen_gpus(const parsed_options& options) {
  if (!options.has("--gpus")) {
    return std::nullopt;
  }
  return naming_errors("--gpus", [&] {
    return check::requirements{check::read_gpu_list(join(options.values("--gpus"), " "))}.gpus();
  });
}

// Prints either kind of difference, and gives the exit status.
template <class Difference>
int show(const parsed_options& options, const Difference& difference,
         const std::vector<finding>& errors) {
  print(options.has("--json") ? as_json(difference)
                              : as_text(difference, options.has("--markdown")));
  print_warnings(difference.warnings);
  std::vector<finding> failures;
  if (options.has("--strict") && !difference.downgraded.empty()) {
    failures.push_back({"", "--strict: PTX replaces a cubin, or the source is older, on " +
                                check::names_of(difference.downgraded)});
  }
  return conclude(failures, errors);
}

int run_diff(const std::vector<std::string>& arguments) {
  const parsed_options options(arguments, {{"--gpus", takes::values},
                                           {"--policy", takes::value},
                                           {"--strict"},
                                           {"--json"},
                                           {"--markdown"}});
  options.refuse_both("--json", "--markdown");
  if (options.operands().size() != 2) {
    throw usage_error(std::string("name two things to compare: before and after.") +
                      (options.has("--gpus") ? " A list for --gpus goes in quotes." : ""));
  }
  const std::string& before = options.operands()[0];
  const std::string& after = options.operands()[1];
  const auto gpus = chosen_gpus(options);
  const std::optional<std::string> policy_path = options.value("--policy");
  const policy::policy rules = policy_path ? policy::read_policy(*policy_path) : policy::policy();
  if (compile_db::is_build(before) || compile_db::is_build(after)) {
    const compile_db::database old_build = compile_db::read_database(before);
    const auto builds =
        diff::compare_builds(old_build, compile_db::read_database(after), gpus, rules);
    return std::max(show(options, builds, builds.errors),
                    builds.losses.empty() ? exit_ok : exit_not_met);
  }
  const diff::binary_difference binaries =
      diff::compare_binaries(before, after, gpus, rules, show_progress);
  const int status = show(options, binaries, {});
  suggest_rules("If those kernels are meant to be gone, a policy accepts that",
                binaries.gone_rules);
  return std::max(status, binaries.lost.empty() ? exit_ok : exit_not_met);
}

}  // namespace

extern const command diff_command{
    "diff", "say which GPUs gain or lose code between builds or binaries", diff_help, run_diff};

}  // namespace smfit::cli
