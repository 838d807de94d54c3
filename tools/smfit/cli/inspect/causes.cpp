// Findings as people read them: by cause, and with the rules that would accept them.
#include <algorithm>
#include <map>

#include "check/policy/patterns.hpp"
#include "cli/inspect/output.hpp"
#include "util/sorted.hpp"

namespace smfit::inspect {

std::string common_pattern(const std::vector<std::string>& paths) {
  const std::string start = util::common_start(paths);
  const std::size_t dot = paths.front().rfind('.');
  const std::string ending =
      dot != std::string::npos && dot >= start.size() ? paths.front().substr(dot) : "";
  const auto ends_alike = [&](const std::string& path) { return detail::ends_with(path, ending); };
  return start + '*' + (std::all_of(paths.begin(), paths.end(), ends_alike) ? ending : "");
}

std::vector<util::finding> by_cause(const std::vector<util::finding>& findings) {
  constexpr std::size_t most_apart = 3;
  std::map<std::string_view, std::vector<const util::finding*>> alike;
  for (const util::finding& each : findings) {
    alike[each.message].push_back(&each);
  }
  std::vector<util::finding> all;
  for (const util::finding& each : findings) {
    const std::vector<const util::finding*>& same = alike[each.message];
    if (same.size() <= most_apart) {
      all.push_back(each);
    } else if (same.front() == &each) {
      std::vector<std::string> paths;
      std::vector<std::string> names;
      for (const util::finding* other : same) {
        paths.push_back(other->path);
        names.push_back(other->rule.value_or(util::gap_rule()).file);
      }
      all.push_back({common_pattern(paths),
                     each.message + " (in " + util::counted(same.size(), "file") + ", such as " +
                         each.path.substr(each.path.rfind('/') + 1) + ')',
                     each.rule});
      if (auto& rule = all.back().rule) {
        rule->file = common_pattern(names);
      }
    }
  }
  return all;
}

std::string suggested_rules(const std::vector<util::finding>& failures) {
  // The GPUs of each rule, by what follows them.
  std::map<std::string, std::vector<std::string>> rules;
  for (const util::finding& each : failures) {
    if (const auto& rule = each.rule) {
      std::vector<std::string>& gpus =
          rules[" in " + policy::as_word(rule->file) +
                (rule->kernels.empty() ? "" : " kernels \"" + rule->kernels + '"')];
      if (std::count(gpus.begin(), gpus.end(), rule->gpu) == 0) {
        gpus.push_back(rule->gpu);
      }
    }
  }
  std::string text;
  for (const auto& [rest, gpus] : rules) {
    text += "         " + util::printable("gap " + util::join(gpus, " ") + rest) + '\n';
  }
  return text.empty() ? text
                      : "smfit: If that is meant, --write-policy writes a policy that accepts it, "
                        "with rules such as:\n" +
                            text;
}

}  // namespace smfit::inspect
