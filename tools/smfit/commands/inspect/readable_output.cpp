// Text and Markdown, which show the same tables.
#include <algorithm>

#include "commands/inspect/output.hpp"
#include "common/text.hpp"

namespace smfit::inspect {
namespace {

using namespace judgement;
using cli::counted;
using cli::table;

constexpr const char* image_alignment = "llrr";

table image_table(const file_report& file) {
  constexpr const char* kinds[] = {"cubin", "PTX", "LTO"};
  table rows{{"image", "kind", "modules", "size"}};
  for (const image_total& total : file.images) {
    const std::string kind = kinds[static_cast<int>(total.code.kind)];
    rows.push_back({to_string(total.code.arch), kind + (total.relocatable ? ", relocatable" : ""),
                    std::to_string(total.modules), cli::byte_size(total.bytes)});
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

// The line above a group's kernels. It is empty if the verdicts say all there is.
std::string gap_sentence(const file_report& file, const module_group& group) {
  std::vector<capability> gpus;
  for (const capability gpu : group.gaps) {
    if (file.on(gpu).outcome == verdict::partial || contains(group.left_out_of_link, gpu)) {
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

// Nothing in a code span is markup, provided that its fence is longer than any run within.
std::string code_span(std::string_view text) {
  const std::string safe = cli::printable(text);
  std::size_t longest = 0;
  std::size_t run = 0;
  for (const char letter : safe) {
    run = letter == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  const std::string fence(longest + 1, '`');
  const char* padding = longest > 0 ? " " : "";
  return fence + padding + safe + padding + fence;
}

// The cells hold only smfit's own words and numbers.
std::string markdown_table(const table& rows, std::string_view alignment = "") {
  std::string text;
  for (const auto& row : rows) {
    text += "| " + cli::join(row, " | ") + " |\n";
    if (&row == rows.data()) {
      for (std::size_t column = 0; column < row.size(); ++column) {
        text += column < alignment.size() && alignment[column] == 'r' ? "|--:" : "|---";
      }
      text += "|\n";
    }
  }
  return text;
}

std::string text_of(const file_report& file) {
  std::string text = cli::printable(file.path) + ": " + counted(file.modules, "module") + "\n\n" +
                     cli::text_table(image_table(file), "  ", image_alignment) + '\n' +
                     cli::text_table(gpu_table(file), "  ");
  std::string details;
  for (const module_group& group : file.groups) {
    if (const std::string sentence = gap_sentence(file, group); !sentence.empty()) {
      details += "  " + sentence + '\n';
      for (const std::string& kernel : group.kernels) {
        details += "    " + cli::printable(kernel) + '\n';
      }
    }
  }
  for (const std::string& note : file.notes) {
    details += "  " + note + '\n';
  }
  return details.empty() ? text : text + '\n' + details;
}

std::string markdown_of(const file_report& file) {
  std::string text = "### " + code_span(file.path) + ": " + counted(file.modules, "module") +
                     "\n\n" + markdown_table(gpu_table(file)) + '\n' +
                     markdown_table(image_table(file), image_alignment) + '\n';
  for (const module_group& group : file.groups) {
    if (const std::string sentence = gap_sentence(file, group); !sentence.empty()) {
      text += sentence + "\n\n";
      for (const std::string& kernel : group.kernels) {
        text += "- " + code_span(kernel) + (&kernel == &group.kernels.back() ? "\n\n" : "\n");
      }
    }
  }
  for (const std::string& note : file.notes) {
    text += note + "\n\n";
  }
  return text;
}

std::string markdown_of(const std::string& title, const std::vector<finding>& findings) {
  std::string text;
  for (const finding& found : findings) {
    text += "- " + (found.path.empty() ? "" : code_span(found.path) + ": ") +
            code_span(found.message) + '\n';
  }
  return text.empty() ? text : "### " + title + "\n\n" + text + '\n';
}

}  // namespace

std::string as_text(const results& found) {
  std::string text;
  for (const file_report& file : found.files) {
    text += (text.empty() ? "" : "\n") + text_of(file);
  }
  return text;
}

std::string as_markdown(const results& found) {
  std::string text = markdown_of("Not read", found.errors) +
                     markdown_of("Requirements not met", found.failures) +
                     markdown_of("Warnings", found.warnings);
  for (const file_report& file : found.files) {
    text += markdown_of(file);
  }
  return text;
}

}  // namespace smfit::inspect
