#include "util/words.hpp"

#include "util/error.hpp"

namespace smfit::util {
namespace {

using detail::is_one_of;

// Whether a backslash takes away the meaning of the letter after it.
bool escapes(char letter, char open_quote, quoting rules) {
  return rules == quoting::options_file || open_quote == 0 ||
         (open_quote == '"' && is_one_of(letter, "\"\\$`\n"));
}

// On Windows, backslashes escape only where they run up to a quote: "C:\my dir\\" ends with one.
bool leads_to_a_quote(std::string_view line, std::size_t at) {
  constexpr std::size_t longest_run = 64;
  const std::string_view next = line.substr(at, longest_run);
  const std::size_t end = next.find_first_not_of('\\');
  return end != std::string_view::npos && next[end] == '"';
}

}  // namespace

std::vector<std::string> split_words(std::string_view line, quoting rules) {
  std::vector<std::string> words;
  bool in_word = false;
  char open_quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const bool escaped = line[at] == '\\' && at + 1 < line.size() &&
                         (rules == quoting::windows ? leads_to_a_quote(line, at)
                                                    : escapes(line[at + 1], open_quote, rules));
    const char letter = line[escaped ? ++at : at];
    if (escaped && letter == '\n') {
      continue;
    }
    if (!escaped && open_quote == 0 && is_one_of(letter, " \t\r\n")) {
      in_word = false;
      continue;
    }
    if (!in_word) {
      words.emplace_back();
      in_word = true;
    }
    const bool is_quote = !escaped && is_one_of(letter, rules == quoting::shell ? "\"'" : "\"");
    if (is_quote && (open_quote == 0 || open_quote == letter)) {
      open_quote = open_quote == 0 ? letter : '\0';
    } else {
      words.back() += letter;
    }
  }
  if (open_quote != 0) {
    throw error(std::string("a ") + open_quote + " is never closed");
  }
  return words;
}

bool needs_a_shell(std::string_view line) {
  char open_quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    if (letter == '\\' && open_quote != '\'') {
      ++at;
    } else if (is_one_of(letter, "\"'") && (open_quote == 0 || open_quote == letter)) {
      open_quote = open_quote == 0 ? letter : '\0';
    } else if (open_quote != '\'' &&
               is_one_of(letter, open_quote == 0 ? "$`;&|<>()*?[{~#" : "$`")) {
      return true;
    }
  }
  return false;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  std::size_t start = 0;
  for (std::size_t at = 0; !from.empty() && (at = text.find(from, start)) != std::string::npos;) {
    result.append(text, start, at - start).append(to);
    start = at + from.size();
  }
  return result.append(text, start);
}

}  // namespace smfit::util
