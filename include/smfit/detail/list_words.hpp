// Splits a list of architectures into words, as cmake/smfit/archs/words.cmake does.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace smfit::detail {

constexpr bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

constexpr bool ends_with(std::string_view text, std::string_view ending) {
  return text.size() >= ending.size() && text.substr(text.size() - ending.size()) == ending;
}

constexpr bool remove_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = starts_with(text, prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

constexpr bool remove_ending(std::string_view& text, std::string_view ending) {
  const bool found = ends_with(text, ending);
  text.remove_suffix(found ? ending.size() : 0);
  return found;
}

constexpr bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return lower;
}

// Takes one character off the text. Any white space gives ' ', and a curly quote '"'.
inline char take_plain_character(std::string_view& text) {
  for (const char* space :
       {"\xC2\xA0", "\xC2\x85", "\xE2\x80\xAF", "\xE2\x81\x9F", "\xE3\x80\x80", "\xEF\xBB\xBF"}) {
    if (remove_prefix(text, space)) {
      return ' ';
    }
  }
  if (text.size() >= 3 && starts_with(text, "\xE2\x80")) {
    const bool space =
        static_cast<unsigned char>(text[2] ^ '\x80') <= 0x0B || is_one_of(text[2], "\xA8\xA9");
    if (space || is_one_of(text[2], "\x98\x99\x9C\x9D")) {
      text.remove_prefix(3);
      return space ? ' ' : '"';
    }
  }
  const char letter = text.front();
  text.remove_prefix(1);
  return is_one_of(letter, ";\t\n\v\f\r") ? ' ' : letter;
}

// The text with plain spaces and quotes, and without the backslashes that escape separators.
inline std::string with_plain_separators(std::string_view text) {
  std::string plain;
  const auto append = [&plain](char letter) {
    while (is_one_of(letter, "[] ,\"'`(){}") && ends_with(plain, "\\")) {
      plain.pop_back();
    }
    plain += letter;
  };
  while (!text.empty()) {
    // CMake splits an unquoted 9.0(8.0) into 9.0;(;8.0;).
    if (starts_with(text, ";(;") && !plain.empty() && is_one_of(plain.back(), "0123456789afAF")) {
      const std::size_t end = text.find_first_not_of("0123456789.afAF", 3);
      if (end > 3 && end != std::string_view::npos && starts_with(text.substr(end), ";)")) {
        plain.append("(").append(text.substr(3, end - 3));
        text.remove_prefix(end + 1);
      }
    }
    if (ends_with(plain, ")") && lower_case(text.substr(0, 5)) == ";+ptx") {
      text.remove_prefix(1);
    }
    append(take_plain_character(text));
  }
  append(' ');
  return plain;
}

struct list_word {
  std::string typed;
  std::string text;          // in lower case
  bool after_comma = false;  // with no space between, as in nvcc's code=sm_80,sm_90
};

// Where the word at `start` ends. Round and curly brackets enclose a list, unless they follow a
// word as in 9.0(8.0). The text ends with a space.
inline std::size_t end_of_word(std::string_view text, std::size_t start) {
  constexpr std::string_view stops = " ,[]\"'`(){}";
  std::size_t end = text.find_first_of(stops, start);
  if (is_one_of(text[end], "({")) {
    end = text.find_first_of(stops, end + 1);
    if (is_one_of(text[end], ")}")) {
      end = text.find_first_of(stops, end + 1);
    }
  }
  return end;
}

inline std::vector<list_word> split_list(std::string_view list) {
  const std::string text = with_plain_separators(list);
  std::vector<list_word> words;
  bool in_code_list = false;
  std::size_t end = 0;
  for (std::size_t start = 0;
       (start = text.find_first_not_of(" ,[]\"'`(){}", end)) != std::string::npos;) {
    const std::string_view gap = std::string_view(text).substr(end, start - end);
    in_code_list = in_code_list && starts_with(gap, ",") &&
                   gap.find_first_not_of(' ', 1) == std::string_view::npos;
    end = end_of_word(text, start);
    std::string typed = text.substr(start, end - start);
    if (!words.empty() && ends_with(words.back().text, "=") &&
        gap.find_first_not_of("[\"'") == std::string_view::npos) {
      in_code_list = ends_with(words.back().text, "code=");
      words.back().text += lower_case(typed);
      words.back().typed += typed;
    } else {
      words.push_back({typed, lower_case(typed), in_code_list || gap == ","});
    }
  }
  return words;
}

}  // namespace smfit::detail
