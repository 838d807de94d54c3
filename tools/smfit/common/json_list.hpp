#pragma once

#include <string>

namespace smfit::cli {

// A JSON list of what `spell` makes of each item. On one line, or with an indent one item a line.
template <class Items, class Spell>
std::string json_list(const Items& items, const Spell& spell, const std::string& indent = "") {
  std::string text;
  for (const auto& item : items) {
    text += indent.empty() ? (text.empty() ? "" : ", ") : (text.empty() ? "\n" : ",\n") + indent;
    text += spell(item);
  }
  return '[' + text + ']';
}

}  // namespace smfit::cli
