// Text and Markdown, which show the same tables.
#include <algorithm>
#include <utility>

#include "check/report.hpp"
#include "cli/diff/builds.hpp"
#include "util/markdown.hpp"
#include "util/text.hpp"

namespace smfit::diff {
namespace {

using util::counted;
using util::table;

constexpr const char* totals_alignment = "lrrr";

// Sources with the same images before, and the same after.
using source_group = std::vector<const source_difference*>;

bool loses_code(const source_group& group) {
  const std::vector<gpu_change>& gpus = group.front()->gpus;
  return std::any_of(gpus.begin(), gpus.end(),
                     [](const gpu_change& each) { return each.kind == change::lost; });
}

// Those in which a GPU loses code come first.
std::vector<source_group> groups_of(const build_difference& found) {
  std::map<std::pair<std::vector<image>, std::vector<image>>, std::size_t> places;
  std::vector<source_group> groups;
  for (const source_difference& each : found.sources) {
    const auto place = places.insert({{each.source.before, each.source.after}, groups.size()});
    (place.second ? groups.emplace_back() : groups[place.first->second]).push_back(&each);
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

table change_table(const source_difference& each) {
  constexpr const char* words[] = {"LOSES CODE",   "gains code",   "cubin to PTX", "PTX to cubin",
                                   "older source", "newer source", "other cubin"};
  const auto cell = [](const std::optional<image>& code) { return code ? to_string(*code) : "-"; };
  const auto list = [](const std::vector<image>& images) {
    return images.empty() ? "not compiled" : to_string(images);
  };
  table rows{{"", "before", "after", ""},
             {"images", list(each.source.before), list(each.source.after), ""}};
  for (const gpu_change& gpu : each.gpus) {
    const std::string name = check::name_of(gpu.gpu);
    const std::vector<std::string> row{"on " + name, cell(gpu.before), cell(gpu.after),
                                       words[static_cast<int>(gpu.kind)]};
    const auto alike = std::find_if(rows.begin(), rows.end(), [&](const auto& other) {
      return std::equal(row.begin() + 1, row.end(), other.begin() + 1);
    });
    if (alike == rows.end()) {
      rows.push_back(row);
    } else {
      alike->front() += ' ' + name;
    }
  }
  return rows;
}

table totals_table(const build_difference& found) {
  table rows{{"total", "before", "after", "change"}};
  const auto add = [&](const char* name, std::size_t build_totals::*field) {
    const std::size_t before = found.before.*field;
    const std::size_t after = found.after.*field;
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

std::string conclusion(const build_difference& found) {
  std::map<std::size_t, std::string, std::greater<>> gpus_by_count;
  for (const auto& [gpu, count] : found.losses) {
    gpus_by_count[count] += check::name_of(gpu) + ' ';
  }
  std::vector<std::string> parts;
  parts.reserve(gpus_by_count.size());
  for (const auto& [count, gpus] : gpus_by_count) {
    parts.push_back(gpus + "in " + counted(count, "source"));
  }
  if (!parts.empty()) {
    return "GPUs lose code: " + util::join(parts, ", ") + '.';
  }
  if (!found.only_gpus) {
    return "No GPU loses code.";
  }
  for (const capability gpu : *found.only_gpus) {
    parts.push_back(check::name_of(gpu));
  }
  return "No GPU of " + util::join(parts, " ") + " loses code. Others were not compared.";
}

std::string tally(const build_difference& found) {
  return counted(found.sources.size(), "source") + " changed, " + std::to_string(found.unchanged) +
         " unchanged.";
}

}  // namespace

std::string as_text(const build_difference& found) {
  std::string text;
  for (const source_group& group : groups_of(found)) {
    for (const source_difference* each : group) {
      text += util::printable(label_of(each->source)) + '\n';
    }
    text += util::text_table(change_table(*group.front()), "  ") + '\n';
  }
  return text + util::text_table(totals_table(found), "", totals_alignment) + '\n' + tally(found) +
         ' ' + conclusion(found) + '\n';
}

std::string as_markdown(const build_difference& found) {
  constexpr std::size_t most_in_view = 5;
  std::string text = "**" + conclusion(found) + "** " + tally(found) + "\n\n" +
                     util::markdown_table(totals_table(found), totals_alignment);
  for (const std::string& warning : found.warnings) {
    text += "\nWarning: " + util::code_span(warning) + '\n';
  }
  for (const source_group& group : groups_of(found)) {
    std::string names;
    for (const source_difference* each : group) {
      names += "- " + util::code_span(label_of(each->source)) + '\n';
    }
    text += "\n### " + counted(group.size(), "source") + "\n\n";
    text += group.size() > most_in_view
                ? "<details><summary>Names</summary>\n\n" + names + "\n</details>\n"
                : names;
    text += '\n' + util::markdown_table(change_table(*group.front()));
  }
  return text;
}

}  // namespace smfit::diff
