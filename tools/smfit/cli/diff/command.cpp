#include "cli/command.hpp"

#include <algorithm>

#include "check/judge.hpp"
#include "cli/diff/output.hpp"
#include "util/options.hpp"
#include "util/sorted.hpp"
#include "util/text.hpp"

namespace smfit::cli {
namespace {

constexpr const char* diff_help = R"(usage: smfit diff [<option>...] <before> <after>

Compares two nvcc builds, each given as a build folder or a compile_commands.json. For each source
it shows the GPUs that gain or lose code or load another image, and then the totals.

Or it compares two binaries, wheels or folders of them: the kernels that each GPU can launch, its
oldest driver, and the kernels that grew.

  --gpus <list>        compare only these GPUs, such as "8.0 9.0+PTX"; +PTX adds later GPUs
  --policy <file>      accept the losses that its gaps name
  --strict             also fail where a cubin becomes PTX, or a GPU gets older source
  --json, --markdown   the form of the output

Exit status: 0 fine, 1 a GPU loses code, 2 wrong usage or unreadable input.
)";

std::optional<std::vector<capability>> chosen_gpus(const options& given) {
  if (!given.has("--gpus")) {
    return std::nullopt;
  }
  const parsed_images list = parse_images(join(given.values("--gpus"), " "));
  if (!list || list.images.empty()) {
    throw error("--gpus: " + (list ? "the list has no entries." : list.error));
  }
  std::vector<capability> gpus = named_gpus(list.images);
  if (std::any_of(list.images.begin(), list.images.end(), serves_later_gpus)) {
    gpus.push_back(check::later_gpus);
  }
  return gpus;
}

policy::policy policy_of(const options& given) {
  const std::optional<std::string> path = given.value("--policy");
  return path ? policy::read_policy(*path) : policy::policy();
}

std::vector<finding> strict_failures(const options& given, const std::vector<capability>& gpus) {
  if (!given.has("--strict") || gpus.empty()) {
    return {};
  }
  return {
      {"", "--strict: PTX replaces a cubin, or the source is older, on " + check::names_of(gpus)}};
}

int diff_builds(const options& given) {
  const auto gpus = chosen_gpus(given);
  const compile_db::database before = compile_db::read_database(given.operands()[0]);
  const compile_db::database after = compile_db::read_database(given.operands()[1]);
  const diff::build_difference found = diff::compare_builds(before, after, gpus, policy_of(given));
  print(given.has("--json") ? as_json(found) : as_text(found, given.has("--markdown")));
  for (const std::string& warning : found.warnings) {
    print_error("warning: " + warning);
  }
  std::vector<capability> downgraded;
  for (const auto& entry : found.downgrades) {
    downgraded.push_back(entry.first);
  }
  return std::max(conclude(strict_failures(given, downgraded), found.errors),
                  found.losses.empty() ? exit_ok : exit_not_met);
}

int diff_binaries(const options& given) {
  const auto only_gpus = chosen_gpus(given);
  std::vector<capability> gpus = only_gpus.value_or(std::vector<capability>());
  const policy::policy rules = policy_of(given);
  const std::vector<diff::library> before = diff::read_libraries(given.operands()[0], gpus);
  // A file may be for a GPU that smfit does not know.
  for (const diff::library& file : before) {
    for (const check::image_total& total : file.report.images) {
      gpus.push_back(total.code.arch.gpu);
    }
  }
  const std::vector<diff::library> after =
      diff::read_libraries(given.operands()[1], sorted(std::move(gpus)));
  const diff::binary_difference found = diff::compare_libraries(before, after, only_gpus, rules);
  print(given.has("--json") ? as_json(found) : as_text(found, given.has("--markdown")));
  for (const std::string& warning : found.warnings) {
    print_error("warning: " + warning);
  }
  return std::max(conclude(strict_failures(given, found.downgraded), {}),
                  found.lost.empty() ? exit_ok : exit_not_met);
}

int run_diff(const std::vector<std::string>& arguments) {
  const options given(arguments, {{"--gpus", takes::values},
                                  {"--policy", takes::value},
                                  {"--strict"},
                                  {"--json"},
                                  {"--markdown"}});
  if (given.has("--json") && given.has("--markdown")) {
    throw usage_error("--json and --markdown cannot stand together.");
  }
  if (given.operands().size() != 2) {
    throw usage_error(std::string("name two things to compare: before and after.") +
                      (given.has("--gpus") ? " A list for --gpus goes in quotes." : ""));
  }
  const bool has_build =
      std::any_of(given.operands().begin(), given.operands().end(), compile_db::is_build);
  return has_build ? diff_builds(given) : diff_binaries(given);
}

}  // namespace

extern const command diff_command{
    "diff", "say which GPUs gain or lose code between builds or binaries", diff_help, run_diff};

}  // namespace smfit::cli
