// Output. Text from files and users goes through one of the escaping functions, so it stays text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace smfit::util {

// One line for a terminal. Control characters, the marks that reorder text, and bytes that are not
// UTF-8 are shown as \xNN. Applying it twice changes nothing more.
std::string printable(std::string_view text);

// Gives a JSON string with its quotes. A byte that is not UTF-8 becomes U+FFFD.
std::string json_string(std::string_view text);

// Puts the text in double quotes, cut short with "..." where it is long.
std::string in_quotes(std::string_view text);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

// Gives the longest text that they all start with.
std::string common_start(const std::vector<std::string>& texts);

// Gives the parts between any of the separators, less the empty ones.
std::vector<std::string> split_at(std::string_view text, std::string_view separators);

// Gives the lines without their ends, which may be those of Windows.
std::vector<std::string> lines_of(std::string_view text);

// Gives text such as "1 module" or "2 modules".
std::string counted(std::uint64_t count, std::string_view noun);

// Gives text such as "512 B" or "1.5 KiB".
std::string byte_size(std::uint64_t bytes);

using table = std::vector<std::vector<std::string>>;

// Adds the row, with `label` before its first cell. Where an earlier row differs only in its first
// cell, that cell takes the new one's text instead.
void add_or_merge(table& rows, std::vector<std::string> row, std::string_view label = "");

// Gives lines of aligned, printable cells. An 'r' in `alignment` puts that column to the right.
std::string text_table(const table& rows, std::string_view indent = "",
                       std::string_view alignment = "");

// Writes to standard output, as it is.
void print(std::string_view text);

// Writes "smfit: <message>" to standard error, as one printable line.
void print_error(std::string_view message);

// Writes one more line of such a message.
void print_advice(std::string_view line);

}  // namespace smfit::util
