#include "cli/command.hpp"

#include <algorithm>
#include <cstdio>

#include "check/checks.hpp"
#include "check/policy/apply.hpp"
#include "cli/inspect/output.hpp"
#include "formats/binary/embedded.hpp"
#include "formats/packages/walker.hpp"
#include "util/files.hpp"
#include "util/options.hpp"
#include "util/text.hpp"

namespace smfit::cli {
namespace {

constexpr const char* inspect_help =
    R"(usage: smfit inspect [<option>...] <file or folder>...

Lists the GPU code in objects, programs, libraries, fatbins, cubins, wheels, conda and Debian
packages, tarballs and folders, for Linux or Windows. For each GPU it gives the oldest driver and a
verdict: cubin, jit, not-guaranteed, partial, unknown or none.

  --require <list>     fail unless each file has cubin or jit for these GPUs, such as "8.0 H100"
  --policy <file>      what is required, and which gaps are meant
  --write-policy <file>  write a first policy, for files that are good and for --require
  --allow-partial      accept partial as well
  --no-jit             do not accept jit
  --strict             make every warning a failure
  --driver <version>   fail unless this driver loads the code, such as 12.4 or 550.54
  --plan <file>        fail unless the files hold what this smfit-plan.json says
  --target <name>      hold them against this target of the plan, which must be there
  --json, --markdown   the form of the output
  --details            give each file's tables, even in a package with many
  --all-kernels        name every kernel that lacks code, not just a sample
  --cuobjdump <path>   unpacks images if smfit was built without zstd or lz4

Exit status: 0 fine, 1 a requirement is not met, 2 wrong usage or unreadable input.
)";

std::vector<plan_file::planned_target> plan_of(const std::string& path,
                                               const std::vector<std::string>& chosen) {
  const std::vector<plan_file::planned_target> plan = plan_file::read_plan_file(path);
  std::vector<std::string> names;
  std::vector<plan_file::planned_target> kept;
  for (const plan_file::planned_target& target : plan) {
    names.push_back(target.name);
    if (chosen.empty() || std::count(chosen.begin(), chosen.end(), target.name) > 0) {
      kept.push_back(target);
    }
  }
  if (names.empty()) {
    throw error(path + ": the plan has no target");
  }
  for (const std::string& name : chosen) {
    if (std::count(names.begin(), names.end(), name) == 0) {
      throw error(path + ": the plan has no target " + in_quotes(name) + ". It has " +
                  join(names, ", ") + ".");
    }
  }
  return kept;
}

check::requirements requirements_of(const options& given, const policy::policy& rules) {
  check::requirements wanted;
  const char* reading = "--require";
  try {
    if (given.has(reading)) {
      wanted.entries = check::read_gpu_list(join(given.values(reading), " "));
    }
    reading = "--driver";
    if (const auto driver = given.value(reading)) {
      wanted.driver = check::read_driver(*driver);
    }
  } catch (const error& problem) {
    throw error(std::string(reading) + ": " + problem.what());
  }
  wanted.entries.insert(wanted.entries.end(), rules.required.begin(), rules.required.end());
  wanted.strict = given.has("--strict");
  wanted.no_jit = given.has("--no-jit");
  wanted.allow_partial = given.has("--allow-partial");
  if (const auto path = given.value("--plan")) {
    wanted.plan = plan_of(*path, given.values("--target"));
  } else if (given.has("--target")) {
    throw usage_error("--target needs --plan.");
  }
  for (const char* name : {"--allow-partial", "--no-jit", "--driver", "--policy"}) {
    if (given.has(name) && !wanted.any()) {
      throw usage_error(std::string(name) + " needs --require or --plan" +
                        (given.has("--policy") ? ", or a `require` line in the policy." : "."));
    }
  }
  if (const auto path = given.value("--write-policy")) {
    if (given.has("--policy") || !given.has("--require")) {
      throw usage_error("--write-policy needs --require, and takes no --policy.");
    }
    if (file_exists(*path)) {
      throw error(*path + " is there already. Delete it to start anew.");
    }
  }
  return wanted;
}

void report_unnamed_kernels(check::results& found, bool with_plan) {
  for (const check::file_report& file : found.files) {
    if (!file.damage.empty()) {
      found.errors.push_back({file.path, file.damage});
    }
    // A plan names the kernels itself.
    if (!file.missing_tool.empty()) {
      (with_plan ? found.warnings : found.errors)
          .push_back({file.path, "cannot name the kernels without code: " + file.missing_tool});
    }
  }
}

// A mere listing does not unpack a large library's embedded code.
bool is_quick_to_join(const binary::built_file& file) {
  std::uint64_t bytes = 0;
  for (const binary::cuda_module& module : file.modules) {
    bytes += module.is_embedded ? module.bytes.size() : 0;
  }
  return bytes > 0 && bytes < std::uint64_t{16} << 20;
}

int run_inspect(const std::vector<std::string>& arguments) {
  const options given(arguments, {{"--require", takes::values},
                                  {"--policy", takes::value},
                                  {"--write-policy", takes::value},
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
                                  {"--cuobjdump", takes::value}});
  if (given.has("--json") && given.has("--markdown")) {
    throw usage_error("--json and --markdown cannot stand together.");
  }
  const std::optional<std::string> policy_path = given.value("--policy");
  policy::policy rules = policy_path ? policy::read_policy(*policy_path) : policy::policy();
  const check::requirements wanted = requirements_of(given, rules);
  if (given.operands().empty()) {
    throw usage_error("name a file or folder to inspect.");
  }
  const check::report_settings settings{binary::unpacker(given.value("--cuobjdump").value_or("")),
                                        wanted.gpus_to_judge(),
                                        given.has("--all-kernels"),
                                        wanted.depends_on_toolkit(),
                                        !wanted.plan,
                                        !rules.rules.empty() || given.has("--write-policy")};
  check::results found;
  packages::walker files(
      [&](const std::string& path, const binary::built_file& file) {
        const bool joins = wanted.any() || is_quick_to_join(file);
        found.files.push_back(
            joins ? make_report(path, binary::with_variants_joined(file, settings.images), settings)
                  : make_report(path, file, settings));
        found.files.back().place(files.root_length(path), path != files.on_disk().path);
      },
      found.errors, found.unchecked);
  for (const std::string& path : given.operands()) {
    files.read_path(path);
    if (parse_capability(path) && !file_exists(path)) {
      found.errors.back().message += ". A list for --require goes in quotes";
    }
  }
  report_unnamed_kernels(found, wanted.plan.has_value());
  for (const packages::host_binary& file : files.host_binaries()) {
    if (file.has_amd_code && !found.files.empty()) {
      found.warnings.push_back({file.path, "it holds AMD code, which smfit does not judge"});
    }
  }
  std::string text;
  if (given.has("--write-policy") && found.errors.empty()) {
    text = policy::first_policy(found.files, wanted, join(given.values("--require"), " "));
    rules = policy::parse_policy(text, given.value("--write-policy").value_or(""));
  }
  policy::apply(rules, found, files.host_binaries(), wanted);
  check::check(found, wanted);
  if (!text.empty() && found.failures.empty()) {
    write_file(rules.path, text);
  } else if (given.has("--write-policy")) {
    found.failures.push_back({"", "no policy is written, as none would make these files pass"});
  }

  if (given.has("--json")) {
    print(inspect::as_json(found));
  } else {
    const bool details = given.has("--details") || given.has("--all-kernels");
    print((given.has("--markdown") ? inspect::as_markdown : inspect::as_text)(found, details));
  }
  print_findings(inspect::by_cause(found.warnings), "warning: ");
  const std::vector<finding> failures = inspect::by_cause(found.failures);
  const int status = conclude(failures, inspect::by_cause(found.errors));
  std::fputs(inspect::suggested_rules(failures).c_str(), stderr);
  return status;
}

}  // namespace

extern const command inspect_command{"inspect", "say which GPUs a built file runs on", inspect_help,
                                     run_inspect};

}  // namespace smfit::cli
