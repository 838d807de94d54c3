#include "util/text.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>

namespace smfit::util {
namespace {

constexpr char32_t not_utf8 = 0x110000;

struct character {
  char32_t code;
  std::string_view bytes;
};

// mbrtoc32 would depend on the user's locale, and JSON is UTF-8 in all of them.
character take_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const std::size_t size = lead < 0xC0 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  char32_t code = size == 1 ? lead : lead & (0xFFU >> size);
  bool valid = size <= text.size() && (size > 1 || lead < 0x80);
  for (std::size_t at = 1; valid && at < size; ++at) {
    const auto next = static_cast<unsigned char>(text[at]);
    valid = (next & 0xC0) == 0x80;
    code = code << 6 | (next & 0x3F);
  }
  constexpr char32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
  valid = valid && code >= lowest[size] && code < not_utf8 && (code < 0xD800 || code > 0xDFFF);
  const character taken{valid ? code : not_utf8, text.substr(0, valid ? size : 1)};
  text.remove_prefix(taken.bytes.size());
  return taken;
}

bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || code == 0x61C || code == 0x200E ||
         code == 0x200F || (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

std::string formatted(const char* format, unsigned value) {
  char text[16];
  std::snprintf(text, sizeof text, format, value);
  return text;
}

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  for (; !text.empty(); ++width) {
    take_character(text);
  }
  return width;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const character next = take_character(text);
    if (next.code != not_utf8 && !is_control(next.code)) {
      safe += next.bytes;
      continue;
    }
    for (const char byte : next.bytes) {
      safe += formatted("\\x%02x", static_cast<unsigned char>(byte));
    }
  }
  return safe;
}

std::string json_string(std::string_view text) {
  std::string json = "\"";
  while (!text.empty()) {
    const character next = take_character(text);
    if (next.code == not_utf8 || is_control(next.code)) {
      json += formatted("\\u%04x", next.code == not_utf8 ? 0xFFFD : next.code);
    } else {
      json.append(next.code == '"' || next.code == '\\' ? "\\" : "").append(next.bytes);
    }
  }
  return json + '"';
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 80;
  return '"' + std::string(text.substr(0, longest)) + (text.size() > longest ? "...\"" : "\"");
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    text.append(&part == parts.data() ? "" : separator).append(part);
  }
  return text;
}

std::string common_start(const std::vector<std::string>& texts) {
  std::string start = texts.empty() ? "" : texts.front();
  for (const std::string& text : texts) {
    start.erase(std::mismatch(start.begin(), start.end(), text.begin(), text.end()).first,
                start.end());
  }
  return start;
}

std::string_view take_until(std::string_view& text, char end) {
  const std::string_view taken = text.substr(0, text.find(end));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

std::vector<std::string_view> parts_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (std::size_t at = 0; (at = text.find_first_not_of(separators, at)) < text.size();) {
    at += parts.emplace_back(text.substr(at, text.find_first_of(separators, at) - at)).size();
  }
  return parts;
}

std::vector<std::string> split_at(std::string_view text, std::string_view separators) {
  const std::vector<std::string_view> parts = parts_of(text, separators);
  return {parts.begin(), parts.end()};
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::string_view line = take_until(text, '\n');
    lines.emplace_back(line.substr(0, line.find_last_not_of('\r') + 1));
  }
  return lines;
}

unsigned leading_number(std::string_view text) {
  unsigned number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::optional<std::uint64_t> whole_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [past, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool is_all = past == text.data() + text.size();
  return failure == std::errc() && is_all ? std::optional(number) : std::nullopt;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return std::to_string(count) + ' ' + std::string(noun) + (count == 1 ? "" : "s");
}

std::string byte_size(std::uint64_t bytes) {
  constexpr const char* units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto size = static_cast<double>(bytes);
  int unit = 0;
  for (; size >= 1023.95; ++unit) {
    size /= 1024;
  }
  char text[32];
  std::snprintf(text, sizeof text, "%.*f %s", unit == 0 ? 0 : 1, size, units[unit]);
  return text;
}

void add_or_merge(table& rows, std::vector<std::string> row, std::string_view label) {
  for (std::vector<std::string>& earlier : rows) {
    if (std::equal(row.begin() + 1, row.end(), earlier.begin() + 1, earlier.end())) {
      earlier.front() += ' ' + row.front();
      return;
    }
  }
  row.front().insert(0, label);
  rows.push_back(std::move(row));
}

std::string text_table(const table& rows, std::string_view indent, std::string_view alignment) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], width_of(printable(row[column])));
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line(indent);
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string cell = printable(row[column]);
      const std::string padding(widths[column] - width_of(cell), ' ');
      const bool right = column < alignment.size() && alignment[column] == 'r';
      line.append(right ? padding : cell).append(right ? cell : padding).append("   ");
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

}  // namespace smfit::util
