// Text and Markdown, which show the same tables.
#include <algorithm>

#include "cli/inspect/output.hpp"
#include "util/markdown.hpp"

namespace smfit::inspect {
namespace {

using namespace check;
using util::code_span;
using util::counted;
using util::markdown_table;
using util::table;

constexpr const char* image_alignment = "llrr";

table image_table(const file_report& file) {
  table rows{{"image", "kind", "modules", "size"}};
  for (const image_total& total : file.images) {
    const std::string kind = kind_of(total.code, total.is_tile_ir);
    rows.push_back({to_string(total.code.arch), kind + (total.relocatable ? ", relocatable" : ""),
                    std::to_string(total.modules), util::byte_size(total.bytes)});
  }
  return rows;
}

// Neighbours that fare alike share a row.
table gpu_table(const file_report& file) {
  table rows{{"GPU", "verdict", "modules without code", "loads"}};
  for (const gpu_result& result : file.gpus) {
    const bool partial = result.outcome == verdict::partial;
    const std::vector<std::string> row{name_of(result.gpu), name_of(result.outcome),
                                       partial ? std::to_string(result.modules_without_code) +
                                                     " of " + std::to_string(file.judged_modules)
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
table driver_table(const file_report& file) {
  table rows{{"oldest driver", "why", "for"}};
  for (const gpu_result& result : file.gpus) {
    if (result.loads.empty()) {
      continue;
    }
    const std::string name = result.driver ? result.driver->name() : "unknown";
    const std::string reason = result.driver ? result.driver->reason() : "toolkit unknown";
    const auto row = std::find_if(rows.begin(), rows.end(), [&](const auto& each) {
      return each[0] == name && each[1] == reason;
    });
    if (row == rows.end()) {
      rows.push_back({name, reason, name_of(result.gpu)});
    } else {
      row->back() += ' ' + name_of(result.gpu);
    }
  }
  return rows;
}

// The line above a group's kernels. It is empty if the verdicts say all there is.
std::string gap_sentence(const file_report& file, const module_group& group) {
  std::vector<capability> gpus;
  for (const capability gpu : group.gaps) {
    if (!contains(group.planned_gaps, gpu) &&
        (file.on(gpu).outcome == verdict::partial || contains(group.left_out_of_link, gpu))) {
      gpus.push_back(gpu);
    }
  }
  if (gpus.empty()) {
    return {};
  }
  std::string text = "No code for " + names_of(gpus) + " in " + counted(group.modules, "module") +
                     " with " + (group.images.empty() ? "no image" : to_string(group.images));
  if (!group.left_out_of_link.empty()) {
    text += " (left out of the device link for " + names_of(group.left_out_of_link) + ')';
  }
  return text + (group.kernels.empty() ? "." : group.has_more_kernels ? ", such as:" : ":");
}

std::string text_of(const file_report& file) {
  std::string text = util::printable(file.path) + ": " + counted(file.modules, "module") + "\n\n" +
                     util::text_table(image_table(file), "  ", image_alignment) + '\n' +
                     util::text_table(gpu_table(file), "  ");
  if (const table drivers = driver_table(file); drivers.size() > 1) {
    text += '\n' + util::text_table(drivers, "  ");
  }
  std::string details;
  for (const module_group& group : file.groups) {
    if (const std::string sentence = gap_sentence(file, group); !sentence.empty()) {
      details += "  " + sentence + '\n';
      for (const std::string& kernel : group.kernels) {
        details += "    " + util::printable(kernel) + '\n';
      }
    }
  }
  for (const std::string& note : file.notes) {
    details += "  " + util::printable(note) + '\n';
  }
  return details.empty() ? text : text + '\n' + details;
}

std::string markdown_of(const file_report& file) {
  std::string text = "### " + code_span(file.path) + ": " + counted(file.modules, "module") +
                     "\n\n" + markdown_table(gpu_table(file)) + '\n' +
                     markdown_table(image_table(file), image_alignment) + '\n';
  if (const table drivers = driver_table(file); drivers.size() > 1) {
    text += markdown_table(drivers) + '\n';
  }
  for (const module_group& group : file.groups) {
    if (const std::string sentence = gap_sentence(file, group); !sentence.empty()) {
      text += sentence + "\n\n";
      for (const std::string& kernel : group.kernels) {
        text += "- " + code_span(kernel) + (&kernel == &group.kernels.back() ? "\n\n" : "\n");
      }
    }
  }
  for (const std::string& note : file.notes) {
    // A note may quote the carried plan.
    text +=
        (file.planned_targets.empty() && note.find('"') == std::string::npos ? note
                                                                             : code_span(note)) +
        "\n\n";
  }
  return text;
}

std::string markdown_of(const std::string& title, const std::vector<finding>& findings) {
  std::string text;
  for (const finding& found : by_cause(findings)) {
    text += "- " + (found.path.empty() ? "" : code_span(found.path) + ": ") +
            code_span(found.message) + '\n';
  }
  return text.empty() ? text : "### " + title + "\n\n" + text + '\n';
}

// The files of a package or of a folder with many, or one file.
struct chapter {
  std::string package;
  std::vector<const file_report*> files;

  std::string title() const { return ": " + counted(files.size(), "file") + " with CUDA code\n\n"; }
  table summary() const { return summary_table(files); }
  bool is_long() const { return files.size() > 3; }
};

constexpr const char* summary_alignment = "lrr";

std::vector<chapter> chapters_of(const results& found) {
  std::vector<chapter> by_root;
  for (const file_report& file : found.files) {
    if (by_root.empty() || file.root().empty() || file.root() != by_root.back().package) {
      by_root.push_back({file.root(), {}});
    }
    by_root.back().files.push_back(&file);
  }
  std::vector<chapter> all;
  for (chapter& each : by_root) {
    if (!each.is_long() && !each.files.front()->is_in_package) {
      each.package.clear();
    }
    all.push_back(std::move(each));
  }
  return all;
}

}  // namespace

std::string as_text(const results& found, bool details) {
  std::vector<std::string> parts;
  for (const chapter& each : chapters_of(found)) {
    if (!each.package.empty()) {
      parts.push_back(util::printable(each.package) + each.title() +
                      util::text_table(each.summary(), "  ", summary_alignment));
    }
    if (each.is_long() && !details) {
      parts.emplace_back("  --details gives each file's tables.\n");
      continue;
    }
    for (const file_report* file : each.files) {
      parts.push_back(text_of(*file));
    }
  }
  return util::join(parts, "\n");
}

std::string as_markdown(const results& found, bool details) {
  std::string text = markdown_of("Not read", found.errors) +
                     markdown_of("Requirements not met", found.failures) +
                     markdown_of("Warnings", found.warnings);
  for (const chapter& each : chapters_of(found)) {
    if (!each.package.empty()) {
      table rows = each.summary();
      for (auto row = rows.begin() + 1; row != rows.end(); ++row) {
        row->front() = code_span(row->front());
      }
      text += "### " + code_span(each.package) + each.title() +
              markdown_table(rows, summary_alignment) + '\n';
    }
    for (const file_report* file : each.files) {
      text += each.is_long() && !details ? "" : markdown_of(*file);
    }
  }
  return text;
}

}  // namespace smfit::inspect
