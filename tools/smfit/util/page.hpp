// A page is output for people, as plain text or as Markdown.
#pragma once

#include <string>
#include <string_view>

#include "util/markdown.hpp"
#include "util/text.hpp"

namespace smfit::util {

class page {
 public:
  explicit page(bool is_markdown) : is_markdown_(is_markdown) {}

  // Makes text from a build fit to stand in a line or a cell. Past `longest` bytes, it ends in
  // dots.
  std::string name(std::string_view text, std::size_t longest = std::string_view::npos) const {
    const std::string cut =
        std::string(text.substr(0, longest)) + (text.size() > longest ? "..." : "");
    return is_markdown_ ? code_span(cut) : printable(cut);
  }

  // In plain text, all that follows a heading is indented.
  void add_heading(const std::string& line) {
    start_block();
    text_ += (is_markdown_ ? "### " : "") + line + '\n';
    indent_ = is_markdown_ ? "" : "  ";
  }

  // A table that has only its headings is left out.
  void add_table(const table& rows, std::string_view alignment = "") {
    if (rows.size() > 1) {
      start_block();
      text_ +=
          is_markdown_ ? markdown_table(rows, alignment) : text_table(rows, indent_, alignment);
    }
  }

  void add_paragraph(const std::string& line) {
    start_block();
    text_ += indent_ + line + '\n';
  }

  // Items that follow one another make a list.
  void add_item(const std::string& line) {
    if (!in_list_ && (is_markdown_ || indent_.empty())) {
      start_block();
    }
    in_list_ = true;
    text_ += (is_markdown_ ? "- " : indent_ + indent_) + line + '\n';
  }

  // Adds indented lines, which Markdown takes for code both below an item and below a paragraph.
  void add_code(const std::string& lines) {
    text_ += is_markdown_ ? "\n" : "";
    const char* indent = !is_markdown_ ? "  " : in_list_ ? "      " : "    ";
    for (const std::string& line : lines_of(lines)) {
      text_ += line.empty() ? "" : indent + printable(line) + '\n';
    }
  }

  const std::string& text() const { return text_; }

 private:
  void start_block() {
    text_ += text_.empty() ? "" : "\n";
    in_list_ = false;
  }

  bool is_markdown_;
  bool in_list_ = false;
  std::string indent_;
  std::string text_;
};

}  // namespace smfit::util
