#include "formats/ptx/tokens.hpp"

#include <algorithm>

namespace smfit::ptx {
namespace {

bool starts_name(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' ||
         letter == '$' || letter == '%';
}

bool continues_word(char letter) {
  return starts_name(letter) || (letter >= '0' && letter <= '9') || letter == '.';
}

std::size_t past(std::string_view text, std::size_t from, std::string_view end) {
  const std::size_t found = text.find(end, from);
  return found == std::string_view::npos ? text.size() : found + end.size();
}

// "::" is inside a word, as in ld.shared::cta.
std::size_t past_word(std::string_view text, std::size_t at) {
  while (at < text.size()) {
    if (continues_word(text[at])) {
      ++at;
    } else if (text[at] == ':' && text.compare(at, 2, "::") == 0) {
      at += 2;
    } else {
      break;
    }
  }
  return at;
}

bool starts_ignored_line(token word) {
  return word.front() == '.' && (word == ".loc" || word == ".file" || word == ".target" ||
                                 word == ".version" || word == ".address_size");
}

}  // namespace

bool is_name(token word) { return !word.empty() && starts_name(word.front()); }

std::vector<token> tokens_of(std::string_view text) {
  std::vector<token> tokens;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    const char first = text[at];
    end = at + 1;
    if (static_cast<unsigned char>(first) <= ' ') {
      continue;
    }
    if (first == '/' && end < text.size() && (text[end] == '/' || text[end] == '*')) {
      end = past(text, at + 2, text[end] == '/' ? "\n" : "*/");
      continue;
    }
    if (first == '"') {
      end = past(text, end, "\"");
    } else if (continues_word(first)) {
      end = past_word(text, at);
    }
    const token word = text.substr(at, end - at);
    if (starts_ignored_line(word)) {
      end = past(text, end, "\n");
    } else {
      tokens.push_back(word);
    }
  }
  return tokens;
}

}  // namespace smfit::ptx
