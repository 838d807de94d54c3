#include "util/tokens.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace smfit::util {

bool is_word_letter(char letter, std::string_view marks) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || letter == '_' ||
         std::find(marks.begin(), marks.end(), letter) != marks.end();
}

std::string_view take_token(std::string_view& text, std::string_view marks) {
  while (!text.empty()) {
    if (static_cast<unsigned char>(text[0]) <= ' ') {
      text.remove_prefix(1);
    } else if (text[0] == '/' && starts_with(text, "//")) {
      take_until(text, '\n');
    } else if (text[0] == '/' && starts_with(text, "/*")) {
      text.remove_prefix(std::min(text.find("*/", 2), text.size() - 2) + 2);
    } else {
      break;
    }
  }
  std::size_t size = 0;
  while (size < text.size() && is_word_letter(text[size], marks)) {
    ++size;
  }
  if (size == 0) {
    size = starts_with(text, "\"") ? std::min(text.find_first_of("\"\n", 1), text.size()) + 1 : 1;
  }
  const std::string_view token = text.substr(0, size);
  text.remove_prefix(token.size());
  return token;
}

}  // namespace smfit::util
