#include "program/lines.hpp"

#include <algorithm>

#include "util/digest.hpp"
#include "util/paths.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::program {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
// A line past this one counts as outside every function, which can only cost a miss.
constexpr unsigned last_line_that_counts = 1U << 22;

// A marker is `# 12 "path" 1 3`, where the flag 3 says that the file is a system header.
void move_to_marker(line& next, std::string_view marker) {
  next.number = util::leading_number(marker.substr(marker.find(' ') + 1));
  if (const std::size_t open = marker.find('"'), close = marker.rfind('"'); open < close) {
    next.file = marker.substr(open + 1, close - open - 1);
    next.is_in_system_header = marker.find('3', close) != nowhere;
  }
}

std::size_t end_of_line(std::string_view text, std::size_t at) {
  for (;;) {
    const std::size_t end = std::min(text.find('\n', at), text.size());
    const std::size_t quote = text.substr(0, end).find('"', at);
    if (quote == nowhere) {
      return end;
    }
    const std::size_t past_raw_string = end_of_raw_string(text, quote);
    at = past_raw_string != nowhere ? past_raw_string : quote + 1;
  }
}

bool has_line(const std::vector<bool>& lines, unsigned number) {
  return number < lines.size() && lines[number];
}

bool asks_for_its_place(std::string_view text) {
  constexpr std::string_view prefix = "__builtin_";
  const std::boyer_moore_horspool_searcher next_builtin(prefix.begin(), prefix.end());
  for (auto at = text.begin(); (at = std::search(at, text.end(), next_builtin)) != text.end();) {
    at += prefix.size();
    const std::string_view name = text.substr(static_cast<std::size_t>(at - text.begin()));
    for (const std::string_view place : {"LINE", "COLUMN", "FILE", "source_location"}) {
      if (starts_with(name, place)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

void for_each_line(std::string_view text, const std::function<void(const line&)>& visit) {
  line next;
  for (std::size_t at = 0; at < text.size(); at += next.text.size() + 1) {
    next.text = text.substr(at, end_of_line(text, at) - at);
    if (is_line_marker(next.text)) {
      move_to_marker(next, next.text);
      continue;
    }
    if (next.text.find_first_not_of(" \t\r") != nowhere) {
      visit(next);
    }
    next.number += 1 + static_cast<unsigned>(std::count(next.text.begin(), next.text.end(), '\n'));
  }
}

text_digests digests_of(std::string_view text, std::string_view hidden_folder) {
  util::digest code;
  util::digest files;
  std::vector<unsigned> numbers;
  std::string_view last_file;
  bool is_in_system_header = false;
  for_each_line(text, [&](const line& next) {
    // A system header is spared some warnings and errors.
    if (is_in_system_header != next.is_in_system_header) {
      is_in_system_header = next.is_in_system_header;
      code.append("\n");
    }
    const std::size_t start = next.text.find_first_not_of(" \t\r");
    const std::size_t size = next.text.find_last_not_of(" \t\r") + 1 - start;
    code.append(next.text.substr(start, size)).append(next.text[start] == '#' ? "\n" : " ");
    if (next.file.data() != last_file.data() && next.file != last_file) {
      files.add(std::to_string(numbers.size()));
      files.add(next.file.substr(starts_with(next.file, hidden_folder) ? hidden_folder.size() : 0));
    }
    last_file = next.file;
    util::append(numbers, {next.number, static_cast<unsigned>(start), static_cast<unsigned>(size)});
  });
  return {code.text(),
          util::digest_of(
              {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(unsigned)}),
          files.text(), asks_for_its_place(text)};
}

// Each function takes, in each file, the lines from its first to its last.
function_lines::function_lines(std::string_view witness,
                               const std::vector<declaration>& declarations) {
  auto code = declarations.begin();
  std::map<std::string_view, std::pair<unsigned, unsigned>> spans;
  for_each_line(witness, [&](const line& next) {
    for (; code != declarations.end() && code->tokens.back().data() < next.text.data(); ++code) {
      spans.clear();
    }
    if (code == declarations.end() || code->body == 0 || next.number > last_line_that_counts ||
        next.text.data() + next.text.size() < code->tokens.front().data()) {
      return;
    }
    auto& [first, last] = spans.try_emplace(next.file, next.number, next.number).first->second;
    line_set& lines = files_[std::string(next.file)];
    lines.resize(std::max<std::size_t>(lines.size(), next.number + 1));
    std::fill(lines.begin() + std::min(last, next.number),
              lines.begin() + std::max(next.number < first ? first : last, next.number) + 1, true);
    first = std::min(first, next.number);
    last = std::max(last, next.number);
  });
}

std::string function_lines::digest_in(std::string_view source) const {
  util::digest digest;
  for_each_line(source, [&](const line& next) {
    const auto file = files_.find(next.file);
    if (file != files_.end() && has_line(file->second, next.number)) {
      digest.add(next.file).add(std::to_string(next.number)).add(next.text);
    }
  });
  return digest.text();
}

// PTX ends in lines such as `.file 1 "path"`.
std::map<token, std::string> files_named_in(std::string_view ptx) {
  constexpr std::string_view directive = "\n\t.file\t";
  std::map<token, std::string> paths;
  for (std::size_t at = 0; (at = ptx.find(directive, at)) != nowhere;) {
    at += directive.size();
    const token index = next_token(ptx, at);
    if (const token quoted = next_token(ptx, at); quoted.size() > 2) {
      paths[index] = quoted.substr(1, quoted.size() - 2);
    }
  }
  return paths;
}

// A place is written as `.loc 1 20 5`, for file, line and column. Line 0 is no place.
bool function_lines::cover(std::string_view ptx, const std::string& directory) const {
  std::multimap<std::string, const line_set*> by_path;
  for (const auto& [file, lines] : files_) {
    by_path.emplace(util::absolute_path(directory, file), &lines);
  }
  std::map<token, std::string> paths = files_named_in(ptx);
  for (auto& entry : paths) {
    entry.second = util::absolute_path(directory, entry.second);
  }
  for (std::size_t at = 0; (at = ptx.find(".loc\t", at)) != nowhere;) {
    at += 5;
    const auto [first, past] = by_path.equal_range(paths[next_token(ptx, at)]);
    const unsigned number = util::leading_number(next_token(ptx, at));
    if (number != 0 && std::none_of(first, past, [&](const auto& file) {
          return has_line(*file.second, number);
        })) {
      return false;
    }
  }
  return true;
}

}  // namespace smfit::program
