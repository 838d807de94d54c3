#include "program/tokens.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::program {
namespace {

enum class letter_kind : unsigned char { other, space, word, sign };

constexpr std::array<letter_kind, 256> letter_kinds = [] {
  std::array<letter_kind, 256> kinds{};
  for (std::size_t code = 0; code < kinds.size(); ++code) {
    const auto letter = static_cast<char>(code);
    const auto is_among = [letter](std::string_view all) { return all.find(letter) != all.npos; };
    if (code > 127 || ((code | 0x20) >= 'a' && (code | 0x20) <= 'z') || is_among("0123456789_$")) {
      kinds[code] = letter_kind::word;
    } else if (is_among(" \t\r\n")) {
      kinds[code] = letter_kind::space;
    } else if (is_among("+-*/%&|^<>=!~?:.")) {
      kinds[code] = letter_kind::sign;
    }
  }
  return kinds;
}();

letter_kind kind_of(char letter) { return letter_kinds[static_cast<unsigned char>(letter)]; }

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::size_t end_of_token(std::string_view text, std::size_t start) {
  const char first = text[start];
  std::size_t at = start + 1;
  if (const letter_kind kind = kind_of(first); kind != letter_kind::other) {
    // A number may have quotes between its digits.
    while (at < text.size() &&
           (kind_of(text[at]) == kind || (text[at] == '\'' && is_digit(first)))) {
      ++at;
    }
  } else if (first == '"' || first == '\'') {
    if (const std::size_t end = end_of_raw_string(text, start); end != std::string_view::npos) {
      return end;
    }
    while (at < text.size() && text[at] != first && text[at] != '\n') {
      at += text[at] == '\\' ? 2 : 1;
    }
    ++at;
  } else if (first == '#') {
    at = text.find('\n', at);
  }
  return std::min(at, text.size());
}

// The front end leaves an empty one of these blocks for each declaration that it does not need.
void add_directive(std::vector<declaration>& declarations, token directive) {
  if (directive == "#endif" && !declarations.empty() &&
      declarations.back()[0] == "#if !defined(__CUDABE__)") {
    declarations.pop_back();
  } else {
    declarations.push_back({{directive}});
  }
}

}  // namespace

std::size_t end_of_raw_string(std::string_view text, std::size_t quote) {
  constexpr std::size_t longest_delimiter = 16;
  if (quote == 0 || text[quote] != '"' || text[quote - 1] != 'R') {
    return std::string_view::npos;
  }
  const std::string_view start = text.substr(quote + 1, longest_delimiter + 1);
  const std::size_t open = start.find_first_of("() \\\"\n");
  if (open == std::string_view::npos || start[open] != '(') {
    return std::string_view::npos;
  }
  const std::string ending = ')' + std::string(start.substr(0, open)) + '"';
  const std::size_t end = text.find(ending, quote);
  return end == std::string_view::npos ? end : end + ending.size();
}

bool is_in_word(char letter) { return kind_of(letter) == letter_kind::word; }

bool is_name(token word) { return !word.empty() && is_in_word(word[0]) && !is_digit(word[0]); }

bool is_line_marker(token word) {
  return word.size() > 2 && word[0] == '#' &&
         ((word[1] == ' ' && is_digit(word[2])) || starts_with(word, "#line "));
}

int nesting(token word) {
  const char first = word.empty() ? ' ' : word[0];
  return static_cast<int>(first == '(' || first == '{' || first == '[') -
         static_cast<int>(first == ')' || first == '}' || first == ']');
}

token next_token(std::string_view text, std::size_t& at) {
  while (at < text.size() && kind_of(text[at]) == letter_kind::space) {
    ++at;
  }
  if (at >= text.size()) {
    return {};
  }
  const std::size_t start = at;
  at = end_of_token(text, start);
  return {text.data() + start, at - start};
}

std::vector<token> tokens_of(std::string_view text) {
  std::vector<token> tokens;
  std::size_t at = 0;
  for (token word; !(word = next_token(text, at)).empty();) {
    if (!is_line_marker(word)) {
      tokens.push_back(word);
    }
  }
  return tokens;
}

name_set::name_set(std::string_view names) {
  const std::vector<token> tokens = tokens_of(names);
  names_.insert(tokens.begin(), tokens.end());
}

bool declaration::has(token word) const { return util::contains(tokens, word); }

std::size_t declaration::partner(std::size_t at) const {
  const bool goes_on = at < tokens.size() && nesting(tokens[at]) > 0;
  for (int depth = 0; at < tokens.size(); goes_on ? ++at : --at) {
    depth += nesting(tokens[at]);
    if (depth == 0) {
      return at;
    }
  }
  return tokens.size();
}

std::size_t declaration::function_name() const {
  const std::size_t open = body > 0 ? partner(body - 1) : tokens.size();
  return open < body && is_name((*this)[open - 1]) ? open - 1 : tokens.size();
}

std::vector<declaration> declarations_of(std::string_view text) {
  std::vector<declaration> declarations;
  declaration next;
  int depth = 0;
  std::size_t at = 0;
  for (token word; !(word = next_token(text, at)).empty();) {
    if (is_line_marker(word)) {
      continue;
    }
    if (word[0] == '#' && next.tokens.empty()) {
      if (starts_with(word, "#pragma pack(")) {
        next.packing = word == "#pragma pack()" ? token() : word;
      } else {
        add_directive(declarations, word);
      }
      continue;
    }
    if (depth == 0 && word[0] == '{' && next[next.tokens.size() - 1] == ")") {
      next.body = next.tokens.size();
    }
    next.tokens.push_back(word);
    depth += nesting(word);
    if (depth == 0 && (word[0] == ';' || (word[0] == '}' && next.body > 0))) {
      declarations.push_back(next);
      next.tokens.clear();
      next.body = 0;
    }
  }
  if (!next.tokens.empty()) {
    declarations.push_back(std::move(next));
  }
  return declarations;
}

}  // namespace smfit::program
