#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "check/policy/apply.hpp"
#include "check/policy/patterns.hpp"
#include "formats/binary/names.hpp"
#include "util/sorted.hpp"

namespace smfit::policy {
namespace {

using check::file_report;
using file_list = std::vector<const file_report*>;

constexpr std::size_t fewest_in_a_pool = 2;

std::string ending_of(const std::string& name) {
  const std::size_t dot = name.find('.', name.rfind('/') + 1);
  return dot == std::string::npos ? "" : name.substr(name.rfind('.'));
}

// Cubins and the like go by their common folder. A library goes by its name without the parts that
// change with a release, or with Python's.
std::map<std::string, file_list> by_pattern(const std::vector<file_report>& files) {
  std::map<std::string, file_list> bare;
  std::map<std::string, file_list> all;
  for (const file_report& file : files) {
    if (file.is_bare) {
      bare[ending_of(file.name())].push_back(&file);
    }
  }
  for (const auto& [ending, pool] : bare) {
    std::vector<std::string> names(pool.size());
    std::transform(pool.begin(), pool.end(), names.begin(), std::mem_fn(&file_report::name));
    const std::string folder = util::common_start(names);
    if (pool.size() >= fewest_in_a_pool && !ending.empty()) {
      all[folder.substr(0, folder.rfind('/') + 1) + '*' + ending] = pool;
    }
  }
  for (const file_report& file : files) {
    const std::string name = file.name();
    const bool is_pooled = file.is_bare && !ending_of(name).empty() &&
                           bare[ending_of(name)].size() >= fewest_in_a_pool;
    if (!is_pooled && !file.is_dependency && !file.defines_nothing) {
      const std::size_t dot = name.find('.', name.rfind('/') + 1);
      const std::string wide = dot == std::string::npos ? name : name.substr(0, dot) + ".*";
      const auto is_another = [&](const file_report& other) {
        return other.name() != name && matches_file(wide, other.name());
      };
      all[std::any_of(files.begin(), files.end(), is_another) ? name : wide].push_back(&file);
    }
  }
  return all;
}

// What follows the files in a rule that accepts just these gaps. Nothing where there is none.
std::optional<std::string> gap_words(const file_list& files, capability gpu) {
  std::size_t count = 0;
  bool are_named = true;
  std::set<std::string> wanted;
  std::set<std::string> others;
  for (const file_report* file : files) {
    std::set<std::string> served;
    for (const bool is_gap : {false, true}) {
      for (const check::module_group& group : file->groups) {
        if (has_open_gap(group, gpu) != is_gap) {
          continue;
        }
        for (const std::vector<std::string>& member : group.members) {
          bool has_its_own = false;
          for (const std::string& symbol : member) {
            const std::string key = binary::kernel_key(symbol);
            if (!is_gap) {
              others.insert(kernel_name(symbol));
              served.insert(check::contains(group.planned_gaps, gpu) ? "" : key);
            } else if (served.count(key) == 0) {
              wanted.insert(kernel_name(symbol));
              has_its_own = true;
            }
          }
          count += is_gap ? std::max<std::size_t>(member.size(), 1) : 0;
          are_named = are_named && (has_its_own || !is_gap);
        }
      }
    }
  }
  if (count == 0) {
    return std::nullopt;
  }
  std::vector<std::string> patterns;
  if (are_named) {
    patterns = patterns_that_tell({wanted.begin(), wanted.end()}, {others.begin(), others.end()});
  }
  std::transform(patterns.begin(), patterns.end(), patterns.begin(), as_word);
  const auto telling = std::find_if_not(wanted.begin(), wanted.end(), binary::is_helper_kernel);
  const std::string first = telling == wanted.end() ? "" : *telling;
  const std::string hint =
      first.empty()
          ? ""
          : "  # such as " + util::printable(first.substr(
                                 0, std::min<std::size_t>(first.find_first_of("<(", 1), 60)));
  return patterns.empty() ? "at-most " + std::to_string(count) + hint
                          : "kernels " + util::join(util::sorted(patterns), " ");
}

std::string gap_rules(const std::string& pattern, const file_list& files,
                      const std::vector<capability>& gpus) {
  std::vector<std::pair<std::string, std::vector<capability>>> rules;
  for (const capability gpu : gpus) {
    if (const std::optional<std::string> words = gap_words(files, gpu)) {
      const auto same = std::find_if(rules.begin(), rules.end(),
                                     [&words](const auto& rule) { return rule.first == *words; });
      (same != rules.end() ? *same : rules.emplace_back(*words, std::vector<capability>()))
          .second.push_back(gpu);
    }
  }
  std::string text;
  for (const auto& [words, own] : rules) {
    text.append("gap ").append(check::names_of(own)).append(" in ");
    text.append(as_word(pattern)).append(" ").append(words) += '\n';
  }
  return text;
}

}  // namespace

std::string first_policy(std::vector<file_report> files, const check::requirements& wanted,
                         const std::string& typed_list) {
  check::results found;
  found.files = std::move(files);
  const std::vector<capability> gpus =
      wanted.gpus_for(found.files.empty() ? std::nullopt : found.files.front().toolkit);
  std::string text =
      "smfit-policy 1\nrequire " + util::join(util::split_at(typed_list, " \t\r\n\"'"), " ") + '\n';
  for (const auto& [pattern, own] : by_pattern(found.files)) {
    const auto has_code = [](const file_report* file) { return !file->defines_nothing; };
    const auto count = std::count_if(own.begin(), own.end(), has_code);
    if (static_cast<std::size_t>(count) == own.size()) {
      text += "code " + as_word(pattern) + (count > 1 ? " at-least " + std::to_string(count) : "") +
              '\n';
    }
    std::string gaps = gap_rules(pattern, own, gpus);
    if (own.size() > 1 && !gaps.empty()) {
      const std::string any = "any " + as_word(pattern) + " for-each-kernel\n";
      apply(parse_policy("smfit-policy 1\n" + any, ""), found, {}, wanted);
      if (std::string fewer = gap_rules(pattern, own, gpus); fewer != gaps) {
        gaps = any + fewer;
      }
    }
    text += gaps;
  }
  return text;
}

}  // namespace smfit::policy
