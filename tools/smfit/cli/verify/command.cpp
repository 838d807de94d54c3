#include "cli/command.hpp"

#include <algorithm>
#include <cstdio>

#include "check/verify/link.hpp"
#include "util/options.hpp"
#include "util/text.hpp"

namespace smfit::cli {
namespace {

constexpr const char* verify_help =
    R"(usage: smfit verify --plan <file> --target <name> --inputs <file>

The check that VERIFY runs after a link. To check a file yourself, use `smfit inspect --plan`.
)";

constexpr std::size_t findings_shown = 20;

std::vector<verify::finding> check(const options& given) {
  const auto text = [&given](std::string_view name) { return given.value(name).value_or(""); };
  const auto plan = plan_file::read_plan_file(text("--plan"), text("--configuration"));
  const plan_file::planned_target* target = plan_file::find_target(plan, text("--target"));
  if (target == nullptr) {
    throw error("the plan has no such target");
  }
  const binary::unpacker images(text("--cuobjdump"));
  verify::link linked(text("--inputs"), plan, *target, images);
  std::vector<verify::finding> found = find_lost_code(linked);
  const auto fails = [](const verify::finding& each) { return each.fails; };
  if (linked.has_lost_fatbins() && std::none_of(found.begin(), found.end(), fails)) {
    throw error(binary::lost_fatbin);
  }
  const std::vector<verify::finding> launchers = find_shared_launchers(linked);
  found.insert(found.end(), launchers.begin(), launchers.end());
  return found;
}

int run_verify(const std::vector<std::string>& arguments) {
  // --plan-id is only there to change the command, and so to repeat the link, with the plan.
  const options given(arguments, {{"--plan", takes::value},
                                  {"--plan-id", takes::value},
                                  {"--target", takes::value},
                                  {"--configuration", takes::value},
                                  {"--inputs", takes::value},
                                  {"--cuobjdump", takes::value}});
  if (!given.has("--plan") || !given.has("--target") || !given.has("--inputs") ||
      !given.operands().empty()) {
    throw usage_error("verify takes --plan, --target and --inputs.");
  }
  const std::string subject = "VERIFY of " + given.value("--target").value_or("");
  std::vector<verify::finding> found;
  try {
    found = check(given);
  } catch (const error& problem) {
    throw error(subject + " could not check the file: " + problem.what());
  }

  std::stable_partition(found.begin(), found.end(), [](const auto& each) { return each.fails; });
  for (std::size_t index = 0; index < std::min(found.size(), findings_shown); ++index) {
    const verify::finding& each = found[index];
    print_error((each.fails ? "error: " : "warning: ") + subject + ": " + each.problem);
    std::fprintf(stderr, "       %s\n", printable(each.advice).c_str());
  }
  if (found.size() > findings_shown) {
    print_error(subject + " has " + counted(found.size() - findings_shown, "more finding") + '.');
  }
  return !found.empty() && found.front().fails ? exit_not_met : exit_ok;
}

}  // namespace

extern const command verify_command{"verify", nullptr, verify_help, run_verify};

}  // namespace smfit::cli
