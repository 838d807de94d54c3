#include "cli/compile/output.hpp"

#include <cmath>
#include <map>

#include "compile/log.hpp"
#include "compile/wording.hpp"
#include "util/files.hpp"
#include "util/text.hpp"

namespace smfit::cli {
namespace {

using util::json;
using log_lines = std::vector<json>;

double number_of(const json& line, const char* name) { return std::stod(line[name].number()); }

double peak_of(const json& line) {
  double peak = 0;
  for (const json& step : line["steps"].array()) {
    peak = std::max(peak, number_of(step, "peak_bytes"));
  }
  return peak;
}

std::string totals_of(const log_lines& lines) {
  const auto sum_of = [&lines](const char* name) {
    double sum = 0;
    for (const json& line : lines) {
      sum += number_of(line, name);
    }
    return std::to_string(std::lround(sum));
  };
  return util::counted(lines.size(), "object") + ": " + sum_of("shared") + " of " +
         sum_of("passes") + " passes were shared, and " + sum_of("dropped") + " of " +
         sum_of("images") + " images left out.\nThat took " + sum_of("seconds") +
         " CPU seconds, and saved about " + sum_of("saved") + ".\n";
}

std::string remarks_on(const log_lines& lines) {
  std::map<std::string, std::size_t> counts;
  for (const json& line : lines) {
    for (const auto& [field, start] : {std::pair("plain", "went to plain nvcc, as "),
                                       {"kept", "kept all images, as "},
                                       {"doubt", "had passes that cannot be compared, for "},
                                       {"store", "could not be stored: "}}) {
      if (const json* reason = line.find(field); reason != nullptr && !reason->is_null()) {
        ++counts[start + reason->string()];
      }
    }
    if (!line["measured"].is_null() && !line["measured"].boolean()) {
      ++counts["had no matching entry in the measured file"];
    }
  }
  std::string text;
  for (const auto& [remark, count] : counts) {
    text += util::printable(util::counted(count, "object") + ' ' + remark) + ".\n";
  }
  return text;
}

std::string hits_and_misses(const log_lines& lines) {
  std::map<std::string, std::map<std::string, std::size_t>> results;
  for (const json& line : lines) {
    for (const json& lookup : line["lookups"].array()) {
      ++results[lookup["step"].string()][lookup["result"].string()];
    }
  }
  util::table rows{{"stored", "hits", "misses", "causes"}};
  for (const auto& [step, name] : {std::pair("nvcc", "whole objects"),
                                   {"cicc", "optimizer"},
                                   {"ptxas", "ptxas"},
                                   {"host compiler", "host compiler"}}) {
    std::size_t misses = 0;
    std::vector<std::string> causes;
    for (const auto& [result, count] : results[step]) {
      if (result != "hit") {
        misses += count;
        causes.push_back(result + ": " + std::to_string(count));
      }
    }
    if (!results[step].empty()) {
      rows.push_back({name, std::to_string(results[step]["hit"]), std::to_string(misses),
                      util::join(causes, ", ")});
    }
  }
  return rows.size() > 1 ? '\n' + util::text_table(rows, "", "lrrl") : "";
}

// The preprocessor runs several times, so runs with one name are added up.
void add_steps_of(const json& line, util::table& rows) {
  const auto row = [](const std::string& name, double seconds, double peak) {
    return std::vector{name, json::decimal(seconds, 1).number(),
                       util::byte_size(static_cast<std::uint64_t>(peak))};
  };
  rows.push_back(row(line["object"].string(), number_of(line, "seconds"), peak_of(line)));
  std::map<std::string, std::pair<double, double>> costs;
  for (const json& step : line["steps"].array()) {
    const std::string& name = step["step"].string();
    const bool names_arch = !step["arch"].is_null() && name != "preprocessor";
    auto& [seconds, peak] = costs[name + (names_arch ? ' ' + step["arch"].string() : "")];
    seconds += number_of(step, "seconds");
    peak = std::max(peak, number_of(step, "peak_bytes"));
  }
  for (const auto& [name, cost] : costs) {
    rows.push_back(row("  " + name, cost.first, cost.second));
  }
}

std::string costliest_of(log_lines lines) {
  constexpr std::size_t shown_of_each = 3;
  util::erase_if(lines, [](const json& line) { return line["steps"].array().empty(); });
  std::string text;
  for (const bool is_by_time : {true, false}) {
    const auto cost_of = [is_by_time](const json& line) {
      return is_by_time ? number_of(line, "seconds") : peak_of(line);
    };
    std::stable_sort(lines.begin(), lines.end(),
                     [&](const json& a, const json& b) { return cost_of(a) > cost_of(b); });
    util::table rows{{is_by_time ? "slowest" : "largest", "CPU seconds", "peak memory"}};
    for (std::size_t at = 0; at < std::min(shown_of_each, lines.size()); ++at) {
      add_steps_of(lines[at], rows);
    }
    // With few objects, the first table has them all.
    if (lines.size() > (is_by_time ? 0 : shown_of_each)) {
      text += '\n' + util::text_table(rows, "", "lrr");
    }
  }
  return text;
}

std::string use_of_store(const compile::compile_outcome& outcome) {
  if (!outcome.store_trouble.empty()) {
    return "the store is of no use: " + outcome.store_trouble + '.';
  }
  std::vector<std::string> hits;
  for (const compile::store_lookup& asked : outcome.lookups) {
    if (asked.result == compile::answer::hit && asked.kind != nvcc::tool::fatbinary) {
      hits.push_back(asked.kind == nvcc::tool::nvcc
                         ? "the whole object"
                         : compile::word_for(asked.kind) +
                               (asked.arch ? ' ' + to_string(*asked.arch) : ""));
    }
  }
  std::sort(hits.begin(), hits.end());
  return outcome.lookups.empty()
             ? "the store is off."
             : "the store had " + (hits.empty() ? "nothing" : util::join(hits, ", ")) + '.';
}

}  // namespace

std::string description_of(const compile::compile_outcome& outcome) {
  if (!outcome.plain_because.empty()) {
    return "plain nvcc runs, as " + outcome.plain_because + '.';
  }
  std::string text = use_of_store(outcome);
  for (const auto& pair : outcome.shared) {
    text += (&pair == outcome.shared.data()
                 ? ' ' + std::to_string(outcome.shared.size()) + " of " +
                       std::to_string(outcome.passes) + " passes are shared: "
                 : ", ") +
            to_string(pair.first) + " from " + to_string(pair.second);
  }
  if (!outcome.shared.empty()) {
    text += outcome.is_from_file == true ? ", by the measured file." : ".";
  }
  if (!outcome.doubt.empty()) {
    text += " A pass cannot be compared, since it has " + outcome.doubt + '.';
  }
  if (outcome.built != outcome.asked_for) {
    text += " The images are " + to_string(outcome.built) + '.';
  }
  const std::string kept = compile::clause_for(outcome.kept);
  return text + (kept.empty() ? "" : " All images stay, as " + kept + '.');
}

std::string summary_of_log(const std::string& path) {
  const std::string text = util::read_file(path);
  try {
    const log_lines lines = compile::latest_lines_of(text);
    return totals_of(lines) + remarks_on(lines) + hits_and_misses(lines) + costliest_of(lines);
  } catch (const std::exception& problem) {
    throw util::error(path + " is not a log of `smfit compile`: " + problem.what());
  }
}

}  // namespace smfit::cli
