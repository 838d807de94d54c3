// Writes the difference between two builds as text, Markdown and JSON.
#include <algorithm>
#include <utility>

#include "check/judge.hpp"
#include "cli/diff/output.hpp"
#include "util/page.hpp"

namespace smfit::cli {
namespace {

using namespace diff;
using namespace util;

// The sources of a group have the same images before, and the same after.
using source_group = std::vector<const source_difference*>;

bool loses_code(const source_group& group) {
  return any_of(group.front()->gpus,
                [](const gpu_change& change) { return change.kind == image_change::lost; });
}

// The groups in which a GPU loses code come first.
std::vector<source_group> groups_of(const build_difference& difference) {
  std::map<std::pair<std::vector<image>, std::vector<image>>, std::size_t> places;
  std::vector<source_group> groups;
  for (const source_difference& changed : difference.sources) {
    const auto place =
        places.insert({{changed.source.before, changed.source.after}, groups.size()});
    (place.second ? groups.emplace_back() : groups[place.first->second]).push_back(&changed);
  }
  std::stable_partition(groups.begin(), groups.end(), loses_code);
  return groups;
}

std::string label_of(const match& source) {
  std::string label = source.name;
  label += source.target.empty() ? "" : " in " + source.target;
  label += source.configuration.empty() ? "" : " for " + source.configuration;
  return label + (source.old_name.empty() ? "" : ", which was " + source.old_name);
}

table change_table(const source_difference& changed) {
  constexpr const char* words[] = {"LOSES CODE",   "gains code",   "cubin to PTX", "PTX to cubin",
                                   "older source", "newer source", "other cubin"};
  const auto cell = [](const std::optional<image>& code) { return code ? to_string(*code) : "-"; };
  const auto list = [](const std::vector<image>& images) {
    return images.empty() ? "not compiled" : to_string(images);
  };
  table rows{{"", "before", "after", ""},
             {"images", list(changed.source.before), list(changed.source.after), ""}};
  for (const gpu_change& change : changed.gpus) {
    add_or_merge(rows,
                 {check::name_of(change.gpu), cell(change.before), cell(change.after),
                  words[static_cast<int>(change.kind)]},
                 "on ");
  }
  return rows;
}

table totals_table(const build_difference& difference) {
  table rows{{"total", "before", "after", "change"}};
  const auto add = [&](const char* name, std::size_t build_totals::*field) {
    const std::size_t before = difference.before.*field;
    const std::size_t after = difference.after.*field;
    const std::string step = after > before   ? '+' + std::to_string(after - before)
                             : after < before ? '-' + std::to_string(before - after)
                                              : "0";
    rows.push_back({name, std::to_string(before), std::to_string(after), step});
  };
  add("compiles", &build_totals::compiles);
  add("passes", &build_totals::passes);
  add("images", &build_totals::images);
  add("assembler runs", &build_totals::cubins);
  return rows;
}

// Returns text such as "7.5 8.0 in 3 sources, 9.0 in 1 source".
std::string gpus_in_sources(const std::map<capability, std::size_t>& counts) {
  std::map<std::size_t, std::string, std::greater<>> gpus_by_count;
  for (const auto& [gpu, count] : counts) {
    gpus_by_count[count] += check::name_of(gpu) + ' ';
  }
  std::string text;
  for (const auto& [count, gpus] : gpus_by_count) {
    text += (text.empty() ? "" : ", ") + gpus + "in " + counted(count, "source");
  }
  return text;
}

std::string conclusion(const build_difference& difference) {
  if (!difference.losses.empty()) {
    return "GPUs lose code: " + gpus_in_sources(difference.losses) + '.';
  }
  if (!difference.errors.empty()) {
    return "Not every source could be compared.";
  }
  return difference.only_gpus ? "No GPU of " + check::names_of(*difference.only_gpus) +
                                    " loses code. Others were not compared."
                              : "No GPU loses code.";
}

// A long list of names follows its table, so that it does not push the table out of sight.
std::string group_text(const source_group& group, bool is_markdown) {
  constexpr std::size_t most_above_table = 5;
  std::string names;
  for (const source_difference* changed : group) {
    const std::string label = label_of(changed->source);
    names += (is_markdown ? "- " + code_span(label) : printable(label)) + '\n';
  }
  const table rows = change_table(*group.front());
  const std::string count = counted(group.size(), "source");
  if (group.size() <= most_above_table) {
    return is_markdown ? "\n### " + count + "\n\n" + names + '\n' + markdown_table(rows)
                       : names + text_table(rows, "  ") + '\n';
  }
  return is_markdown ? "\n### " + count + "\n\n" + markdown_table(rows) +
                           "\n<details><summary>Names</summary>\n\n" + names + "\n</details>\n"
                     : count + ", named below\n" + text_table(rows, "  ") + names + '\n';
}

json change_object(const gpu_change& change) {
  constexpr const char* kinds[] = {"lost",         "gained",       "to-ptx",     "to-cubin",
                                   "older-source", "newer-source", "other-cubin"};
  return json::object({{"gpu", check::name_of(change.gpu)},
                       {"change", kinds[static_cast<int>(change.kind)]},
                       {"before", json::spelled(change.before)},
                       {"after", json::spelled(change.after)}});
}

json source_object(const source_difference& changed) {
  const match& source = changed.source;
  return json::object({{"source", source.name},
                       {"moved_from", json::text_or_null(source.old_name)},
                       {"target", json::text_or_null(source.target)},
                       {"configuration", json::text_or_null(source.configuration)},
                       {"before", json::spelled(source.before)},
                       {"after", json::spelled(source.after)},
                       {"gpus", json::list(changed.gpus, change_object)}});
}

json totals_object(const build_totals& totals) {
  return json::object({{"compiles", totals.compiles},
                       {"passes", totals.passes},
                       {"images", totals.images},
                       {"cubins", totals.cubins}});
}

}  // namespace

std::string as_text(const build_difference& difference, bool is_markdown) {
  constexpr const char* alignment = "lrrr";
  const std::string tally = counted(difference.sources.size(), "source") + " changed, " +
                            std::to_string(difference.unchanged) + " unchanged.";
  std::string groups;
  for (const source_group& group : groups_of(difference)) {
    groups += group_text(group, is_markdown);
  }
  if (!is_markdown) {
    return groups + text_table(totals_table(difference), "", alignment) + '\n' + tally + ' ' +
           conclusion(difference) + '\n';
  }
  std::string text = "**" + conclusion(difference) + "** " + tally + "\n\n" +
                     markdown_table(totals_table(difference), alignment);
  for (const std::string& warning : difference.warnings) {
    text += "\nWarning: " + code_span(warning) + '\n';
  }
  return text + groups;
}

std::string as_json(const build_difference& difference) {
  const auto gpu_of = [](const auto& entry) { return check::name_of(entry.first); };
  const auto& only_gpus = difference.only_gpus;
  return json::object({{"version", 1},
                       {"compared", "builds"},
                       {"only_gpus", only_gpus ? check::names_json(*only_gpus) : json()},
                       {"lost", json::list(difference.losses, gpu_of)},
                       {"downgraded", check::names_json(difference.downgraded)},
                       {"before", totals_object(difference.before)},
                       {"after", totals_object(difference.after)},
                       {"unchanged", difference.unchanged},
                       {"sources", json::list(difference.sources, source_object)},
                       {"warnings", difference.warnings},
                       {"errors", findings_json(difference.errors)}})
      .document();
}

}  // namespace smfit::cli
