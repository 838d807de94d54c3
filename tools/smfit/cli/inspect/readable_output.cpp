// Writes text and Markdown, which show the same tables.
#include <algorithm>
#include <utility>

#include "cli/inspect/output.hpp"
#include "util/page.hpp"

namespace smfit::cli {
namespace {

using namespace check;
using namespace util;

table image_table(const shipped_file& file) {
  table rows{{"image", "kind", "modules", "size"}};
  for (const image_total& total : file.images) {
    const std::string kind = kind_of(total.code, total.is_tile_ir);
    rows.push_back({to_string(total.code.arch), kind + (total.relocatable ? ", relocatable" : ""),
                    std::to_string(total.modules), byte_size(total.bytes)});
  }
  return rows;
}

// Neighbours that fare alike share a row.
table gpu_table(const file_report& report) {
  table rows{{"GPU", "verdict", "modules without code", "loads"}};
  for (const gpu_result& result : report.gpus) {
    const bool partial = result.outcome == verdict::partial;
    const std::vector<std::string> row{name_of(result.gpu), name_of(result.outcome),
                                       partial ? std::to_string(result.modules_without_code) +
                                                     " of " + std::to_string(report.judged_modules)
                                               : "",
                                       to_string(result.loads)};
    if (std::equal(row.begin() + 1, row.end(), rows.back().begin() + 1)) {
      rows.back().front() += ' ' + row.front();
    } else {
      rows.push_back(row);
    }
  }
  return rows;
}

// The GPUs that need the same driver share a row.
table driver_table(const file_report& report) {
  table rows{{"oldest driver", "why", "for"}};
  for (const gpu_result& result : report.gpus) {
    if (result.loads.empty()) {
      continue;
    }
    const std::string name = result.driver ? result.driver->name() : "unknown";
    const std::string reason = result.driver ? result.driver->reason() : "toolkit unknown";
    auto* row =
        first_where(rows, [&](const auto& each) { return each[0] == name && each[1] == reason; });
    if (row == nullptr) {
      rows.push_back({name, reason, name_of(result.gpu)});
    } else {
      row->back() += ' ' + name_of(result.gpu);
    }
  }
  return rows;
}

// Returns the line above a group's kernels. It is empty if the verdicts say all there is.
std::string group_sentence(const module_group& group) {
  const module_set& set = *group.set;
  std::vector<std::string> lacks;
  if (!group.behind_in_code.empty()) {
    lacks.push_back("code for " + names_of(group.behind_in_code));
  }
  if (!group.behind_in_cubins.empty()) {
    lacks.push_back("cubin for " + names_of(group.behind_in_cubins));
  }
  if (lacks.empty()) {
    return {};
  }
  std::string text =
      "No " + join(lacks, ", and no ") + " in " + counted(group.modules.size(), "module") +
      " with " +
      (set.images.empty() ? "no image" : to_string(set.is_embedded ? set.asked_for : set.images));
  if (!group.left_out_of_link.empty()) {
    text += " (left out of the device link for " + names_of(group.left_out_of_link) + ')';
  }
  return text + (group.kernels.empty() ? "." : group.has_more_kernels ? ", such as:" : ":");
}

void add_file(page& out, const file_report& report) {
  out.add_heading(out.name(report.file->where.path) + ": " +
                  counted(report.file->modules, "module"));
  out.add_table(image_table(*report.file), "llrr");
  out.add_table(gpu_table(report));
  out.add_table(driver_table(report));
  for (const module_group& group : report.groups) {
    if (const std::string sentence = group_sentence(group); !sentence.empty()) {
      out.add_paragraph(sentence);
      for (const std::string& kernel : group.kernels) {
        out.add_item(out.name(kernel));
      }
    }
  }
  for (const std::string& note : report.notes) {
    // A note about a plan has its names in it.
    out.add_paragraph(report.file->carried_plan.empty() && note.find('"') == std::string::npos
                          ? note
                          : out.name(note));
  }
}

void add_findings(page& out, const std::string& title, const std::vector<finding>& findings) {
  if (!findings.empty()) {
    out.add_heading(title);
  }
  for (const finding& each : by_cause(findings)) {
    out.add_item((each.path.empty() ? "" : out.name(each.path) + ": ") + out.name(each.message));
  }
}

// Adds the files of one package or folder, or one file that was named itself.
void add_files(page& out, const std::vector<const file_report*>& reports, bool details) {
  const packages::location& first = reports.front()->file->where;
  const bool has_many = reports.size() > 3;
  if (has_many || first.is_in_package) {
    table rows = summary_table(reports);
    for (auto row = rows.begin() + 1; row != rows.end(); ++row) {
      row->front() = out.name(row->front());
    }
    out.add_heading(out.name(first.root()) + ": " + counted(reports.size(), "file") +
                    " with CUDA code");
    out.add_table(rows, "lrr");
  }
  if (has_many && !details) {
    out.add_paragraph("--details gives each file's tables.");
    return;
  }
  for (const file_report* report : reports) {
    add_file(out, *report);
  }
}

}  // namespace

std::string as_text(const gate::results& outcome, bool is_markdown, bool details) {
  page out(is_markdown);
  if (is_markdown) {
    add_findings(out, "Not read", outcome.errors);
    add_findings(out, "Requirements not met", outcome.failures);
    add_findings(out, "Warnings", outcome.warnings);
  }
  std::vector<std::vector<const file_report*>> by_root;
  std::string root;
  for (const file_report& report : outcome.files) {
    const std::string before = std::exchange(root, report.file->where.root());
    (root.empty() || root != before ? by_root.emplace_back() : by_root.back()).push_back(&report);
  }
  for (const std::vector<const file_report*>& reports : by_root) {
    add_files(out, reports, details);
  }
  return out.text();
}

}  // namespace smfit::cli
