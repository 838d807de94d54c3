// Output for people, as plain text or as Markdown.
#pragma once

#include <sstream>
#include <string>
#include <string_view>

#include "util/markdown.hpp"
#include "util/text.hpp"

namespace smfit::util {

class page {
 public:
  explicit page(bool is_markdown) : is_markdown_(is_markdown) {}

  // Makes text from a build fit to stand in a line or a cell.
  std::string name(std::string_view text) const {
    return is_markdown_ ? code_span(text) : printable(text);
  }

  void add_table(const table& rows, std::string_view alignment = "") {
    start_block();
    text_ += is_markdown_ ? markdown_table(rows, alignment) : text_table(rows, "", alignment);
  }

  void add_paragraph(const std::string& line) {
    start_block();
    text_ += line + '\n';
  }

  // Items that follow one another make a list.
  void add_item(const std::string& line) {
    if (!in_list_) {
      start_block();
    }
    in_list_ = true;
    text_ += (is_markdown_ ? "- " : "") + line + '\n';
  }

  // Indented, which in Markdown is code both below an item and below a paragraph.
  void add_code(const std::string& lines) {
    text_ += is_markdown_ ? "\n" : "";
    const char* indent = !is_markdown_ ? "  " : in_list_ ? "      " : "    ";
    std::istringstream stream(lines);
    for (std::string line; std::getline(stream, line);) {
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
  std::string text_;
};

}  // namespace smfit::util
