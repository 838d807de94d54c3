#include "cli/command.hpp"

#include <algorithm>

#include "check/verify/verify.hpp"

namespace smfit::cli {
namespace {

constexpr const char* verify_help =
    R"(usage: smfit verify --plan <file> --target <name> --inputs <file> [--unasked]

The check that VERIFY runs after a link. To check a file yourself, use `smfit inspect --plan`.
With --unasked, only a fault of smfit's own images fails, and what cannot be checked passes.
)";

int run_verify(const std::vector<std::string>& arguments) {
  // --plan-id is only there to change the command, and so to repeat the link, with the plan.
  const parsed_options options(arguments, {{"--plan", takes::value},
                                           {"--plan-id", takes::value},
                                           {"--target", takes::value},
                                           {"--configuration", takes::value},
                                           {"--inputs", takes::value},
                                           {"--cuobjdump", takes::value},
                                           {"--allow-mixed-link"},
                                           {"--unasked"}});
  if (!options.has("--plan") || !options.has("--target") || !options.has("--inputs") ||
      !options.operands().empty()) {
    throw usage_error("verify takes --plan, --target and --inputs.");
  }
  const auto text = [&options](std::string_view name) { return options.value(name).value_or(""); };
  const std::string subject = "VERIFY of " + text("--target");
  verify::results outcome;
  try {
    outcome = verify::check_link({text("--plan"), text("--target"), text("--configuration"),
                                  text("--inputs"), text("--cuobjdump"), options.has("--unasked"),
                                  options.has("--allow-mixed-link")});
  } catch (const error& problem) {
    print_error(subject + " could not check the file: " + problem.what());
    return options.has("--unasked") ? exit_ok : exit_bad_input;
  }
  const int status = outcome.failures.empty() ? exit_ok : exit_not_met;
  constexpr std::size_t most_shown = 20;
  const std::size_t count = outcome.failures.size() + outcome.warnings.size();
  outcome.failures.resize(std::min(outcome.failures.size(), most_shown));
  outcome.warnings.resize(std::min(count, most_shown) - outcome.failures.size());
  print_findings(outcome.failures, "error: " + subject + ": ");
  print_findings(outcome.warnings, "warning: " + subject + ": ");
  if (count > most_shown) {
    print_error(subject + " has " + counted(count - most_shown, "more finding") + '.');
  }
  return status;
}

}  // namespace

extern const command verify_command{"verify", nullptr, verify_help, run_verify};

}  // namespace smfit::cli
