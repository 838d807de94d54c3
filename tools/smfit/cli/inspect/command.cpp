#include "cli/command.hpp"

#include <set>

#include "check/gate/lock.hpp"
#include "cli/inspect/output.hpp"
#include "util/files.hpp"

namespace smfit::cli {
namespace {

constexpr const char* inspect_help =
    R"(usage: smfit inspect [<option>...] <file or folder>...

Lists the GPU code in objects, programs, libraries, fatbins, cubins, wheels, conda and Debian
packages, tarballs and folders, for Linux or Windows. For each GPU it gives the oldest driver and a
verdict: cubin, jit, not-guaranteed, partial, unknown or none.

  --require <list>     fail unless each file has cubin or jit for these GPUs, such as "8.0 H100"
  --policy <file>      what is required, and which gaps are meant
  --write-policy <file>   write a policy that accepts just the gaps of these files
  --update-policy <file>  write its rules anew, and show the change
  --allow-partial      accept partial as well
  --no-jit             do not accept jit
  --strict             make every warning a failure
  --driver <version>   fail unless this driver loads the code, such as 12.4 or 550.54
  --plan <file>        fail unless the files hold what this smfit-plan.json says
  --target <name>      hold them against this target of the plan, which must be there
  --json, --markdown   the form of the output
  --details            give each file's tables, even in a package with many
  --all-kernels        name every kernel that lacks code, and not a sample
  --quick              open no image, and so miss a kernel that only some images hold
  --cuobjdump <path>   unpacks images if smfit was built without zstd or lz4

Exit status: 0 fine, 1 a requirement is not met, 2 wrong usage or unreadable input.
)";

check::requirements requirements_of(const parsed_options& options, const policy::policy& rules) {
  check::requirements required;
  if (options.has("--require")) {
    const std::string list = join(options.values("--require"), " ");
    required.entries = naming_errors("--require", [&] { return check::read_gpu_list(list); });
  }
  if (const auto driver = options.value("--driver")) {
    required.driver = naming_errors("--driver", [&] { return check::read_driver(*driver); });
  }
  required.strict = options.has("--strict");
  required.no_jit = options.has("--no-jit");
  required.allow_partial = options.has("--allow-partial");
  required.add(rules.required);
  if (const auto path = options.value("--plan")) {
    required.plan = plan_file::read_targets(*path, options.values("--target"));
  } else if (options.has("--target")) {
    throw usage_error("--target needs --plan.");
  }
  for (const char* name :
       {"--allow-partial", "--no-jit", "--driver", "--policy", "--update-policy"}) {
    if (options.has(name) && !required.any()) {
      throw usage_error(std::string(name) + " needs --require or --plan" +
                        (rules.text.empty() ? "." : ", or a `require` line in the policy."));
    }
  }
  return required;
}

// For --write-policy, the policy has only its path.
policy::policy policy_of(const parsed_options& options) {
  const auto old_path = options.value(options.has("--policy") ? "--policy" : "--update-policy");
  const auto new_path = options.value("--write-policy");
  if (options.has("--policy") && options.has("--update-policy")) {
    throw usage_error("--update-policy reads the policy itself, and takes no --policy.");
  }
  if (new_path && (old_path || !options.has("--require"))) {
    throw usage_error("--write-policy needs --require, and takes no other policy.");
  }
  if (new_path && file_exists(*new_path)) {
    throw error(*new_path + " is there already. --update-policy renews it.");
  }
  return old_path ? policy::read_policy(*old_path)
                  : policy::policy{new_path.value_or(""), "", {}, {}};
}

// Returns the options that a written policy must hold, as its lines.
std::vector<std::string> settings_of(const parsed_options& options) {
  std::vector<std::string> lines;
  for (const char* name : {"--require", "--no-jit", "--driver"}) {
    if (options.has(name)) {
      std::vector<std::string> words = split_at(join(options.values(name), " "), " \t\r\n\"'");
      words.insert(words.begin(), name + 2);
      lines.push_back(join(words, " "));
    }
  }
  return lines;
}

std::string change_between(const policy::policy& before, const policy::policy& after) {
  std::string text;
  for (const policy::policy* side : {&before, &after}) {
    const std::vector<std::string> lines = lines_of((side == &before ? after : before).text);
    const std::set<std::string> on_other_side(lines.begin(), lines.end());
    for (const std::string& line : lines_of(side->text)) {
      if (!line.empty() && on_other_side.count(line) == 0) {
        text += (side == &before ? "- " : "+ ") + printable(line) + '\n';
      }
    }
  }
  return printable(after.path) + (text.empty() ? " needs no change.\n" : " has changed:\n") + text;
}

int run_inspect(const std::vector<std::string>& arguments) {
  const parsed_options options(arguments, {{"--require", takes::values},
                                           {"--policy", takes::value},
                                           {"--write-policy", takes::value},
                                           {"--update-policy", takes::value},
                                           {"--allow-partial"},
                                           {"--no-jit"},
                                           {"--strict"},
                                           {"--driver", takes::value},
                                           {"--details"},
                                           {"--plan", takes::value},
                                           {"--target", takes::values},
                                           {"--json"},
                                           {"--markdown"},
                                           {"--all-kernels"},
                                           {"--quick"},
                                           {"--cuobjdump", takes::value}});
  options.refuse_both("--json", "--markdown");
  const policy::policy old_rules = policy_of(options);
  const check::requirements required = requirements_of(options, old_rules);
  if (options.operands().empty()) {
    throw usage_error("name a file or folder to inspect.");
  }
  const bool all_kernels = options.has("--all-kernels");
  const bool only_lists = !required.any() && !all_kernels;
  if (options.has("--quick") && !only_lists) {
    throw usage_error("--quick only lists. A requirement and --all-kernels need every image.");
  }
  const check::shipment shipped = check::read_shipment(
      options.operands(),
      {binary::unpacker(options.value("--cuobjdump").value_or("")),
       options.has("--quick") ? check::depth::modules : check::depth::kernels, required.gpus(),
       required.depends_on_toolkit(), false, show_progress, only_lists});
  const bool writes = options.has("--write-policy") || options.has("--update-policy");
  const policy::policy rules =
      writes ? policy::parse_policy(
                   gate::renewed_policy(old_rules, settings_of(options), shipped, required),
                   old_rules.path)
             : old_rules;
  gate::results outcome = gate::check_shipment(shipped, required, rules, all_kernels);
  for (finding& each : outcome.errors) {
    if (parse_capability(each.path) && !file_exists(each.path)) {
      each.message += ". A list for --require goes in quotes";
    }
  }
  const bool passes = outcome.failures.empty() && outcome.errors.empty();
  std::vector<std::string> suggested;
  if (writes && passes) {
    write_file(rules.path, rules.text);
  } else if (writes) {
    outcome.failures.push_back(
        {"", "no policy is written, as no rule would make these files pass"});
  } else if (!passes && outcome.errors.empty()) {
    suggested = gate::missing_rules(rules, shipped, required);
  }

  if (options.has("--json")) {
    print(as_json(outcome, suggested));
  } else if (options.has("--update-policy") && passes) {
    print(change_between(old_rules, rules));
  } else {
    print(as_text(outcome, options.has("--markdown"), options.has("--details") || all_kernels));
  }
  print_findings(by_cause(outcome.warnings), "warning: ");
  const int status = conclude(by_cause(outcome.failures), by_cause(outcome.errors));
  suggest_rules(std::string("If that is meant, ") +
                    (options.has("--policy") ? "--update-policy" : "--write-policy") +
                    " accepts it",
                suggested);
  return status;
}

}  // namespace

extern const command inspect_command{"inspect", "say which GPUs a built file runs on", inspect_help,
                                     run_inspect};

}  // namespace smfit::cli
