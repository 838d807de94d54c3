// Splits, joins and escapes text. What comes from files and users is written through one of the
// escaping functions.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "smfit/detail/list_words.hpp"
#include "util/ranges.hpp"

namespace smfit {

using detail::ends_with;
using detail::lower_case;
using detail::starts_with;

}  // namespace smfit

namespace smfit::util {

// Makes the text one line for a terminal. Control characters, the marks that reorder text, and
// bytes that are not UTF-8 are shown as \xNN. Applying it twice changes nothing more.
std::string printable(std::string_view text);

// Returns a JSON string with its quotes. A byte that is not UTF-8 becomes U+FFFD.
std::string json_string(std::string_view text);

// Puts the text in double quotes, cut short with "..." where it is long.
std::string in_quotes(std::string_view text);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

// Joins what to_string() makes of each item.
template <class Items>
std::string spelled(const Items& items, std::string_view separator = " ") {
  std::string text;
  for (const auto& item : items) {
    text.append(text.empty() ? "" : separator) += to_string(item);
  }
  return text;
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Returns the longest text that all the texts start with.
std::string common_start(const std::vector<std::string>& texts);

// Returns the text before the first `end`, and takes both off the text.
std::string_view take_until(std::string_view& text, char end);

// These two return the parts between any of the separators, less the empty ones.
std::vector<std::string_view> parts_of(std::string_view text, std::string_view separators);
std::vector<std::string> split_at(std::string_view text, std::string_view separators);

// Returns the lines without their ends, which may be those of Windows.
std::vector<std::string> lines_of(std::string_view text);

// Returns the decimal number that the text starts with, or else 0.
unsigned leading_number(std::string_view text);

// Returns the decimal number that is all of the text.
std::optional<std::uint64_t> whole_number(std::string_view text);

// Returns text such as "1 module" or "2 modules".
std::string counted(std::uint64_t count, std::string_view noun);

// Returns text such as "512 B" or "1.5 KiB".
std::string byte_size(std::uint64_t bytes);

using table = std::vector<std::vector<std::string>>;

// Adds the row, with `label` before its first cell. Where an earlier row differs only in its first
// cell, that cell takes the new one's text instead.
void add_or_merge(table& rows, std::vector<std::string> row, std::string_view label = "");

// Returns lines of aligned, printable cells. An 'r' in `alignment` puts that column to the right.
std::string text_table(const table& rows, std::string_view indent = "",
                       std::string_view alignment = "");

}  // namespace smfit::util
