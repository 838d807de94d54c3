#include "util/markdown.hpp"

#include <algorithm>

namespace smfit::util {

std::string code_span(std::string_view text) {
  const std::string safe = printable(text);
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

std::string markdown_table(const table& rows, std::string_view alignment) {
  std::string text;
  for (const auto& row : rows) {
    for (const std::string& cell : row) {
      text += "| ";
      // A bar ends a cell even in a code span.
      for (const char letter : cell) {
        text.append(letter == '|' ? "\\" : "") += letter;
      }
      text += ' ';
    }
    text += "|\n";
    if (&row == rows.data()) {
      for (std::size_t column = 0; column < row.size(); ++column) {
        text += column < alignment.size() && alignment[column] == 'r' ? "|--:" : "|---";
      }
      text += "|\n";
    }
  }
  return text;
}

}  // namespace smfit::util
