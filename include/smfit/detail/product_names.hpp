// Products as nvidia-smi and shops name them, as cmake/smfit/archs/products.cmake reads them.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "smfit/detail/gpu_data.hpp"
#include "smfit/detail/list_words.hpp"

namespace smfit::detail {

// What the names of gpus.def stand for, by "<kind> <name>". A word beside a product's name has its
// place as its kind.
inline std::string_view meaning_in_data(std::string_view kind, std::string_view name) {
  static const auto meanings = [] {
    std::map<std::string, std::string_view> all;
    for (const gpu_record& record : gpu_records) {
      const std::string_view prefix = record.kind == "name_words" ? record.first : record.kind;
      for (std::string_view names = record.second; !names.empty();) {
        all[std::string(prefix) + ' ' + lower_case(take_item(names))] = record.first;
      }
    }
    return all;
  }();
  const auto found = meanings.find(std::string(kind).append(" ").append(name));
  return found == meanings.end() ? std::string_view() : found->second;
}

// What a product or generation name stands for, or nothing.
inline std::string_view meaning_of_name(std::string_view word) {
  const std::string_view product = meaning_in_data("products", word);
  return product.empty() ? meaning_in_data("generation", word) : product;
}

inline constexpr std::string_view digit_characters = "0123456789";
inline constexpr std::string_view name_characters = "abcdefghijklmnopqrstuvwxyz0123456789";

struct name_part {
  std::string_view text;
  std::size_t end = 0;
};

// The runs of letters and digits at the start of the text, as far as only gaps are between them.
inline std::vector<name_part> name_parts(std::string_view text) {
  std::vector<name_part> parts;
  for (std::size_t at = 0; at < text.size() && is_one_of(text[at], name_characters);) {
    const std::string_view part = text.substr(at, text.find_first_not_of(name_characters, at) - at);
    parts.push_back({part, at + part.size()});
    at = text.find_first_not_of(" _(-", parts.back().end);
  }
  return parts;
}

inline bool is_name_word(std::string_view place, std::string_view word) {
  std::string shape;
  for (const char letter : word) {
    if (!is_one_of(letter, digit_characters)) {
      shape += letter;
    } else if (!ends_with(shape, "#")) {
      shape += '#';
    }
  }
  return !meaning_in_data(place, shape).empty();
}

// Returns how much of the text after a name still belongs to it: a MIG instance's profile, or the
// parenthesis that closes "A100 (80GB)".
inline std::size_t length_of_ending(std::string_view name, std::string_view rest) {
  constexpr std::size_t profile = std::string_view(" mig ").size();
  if (rest.size() > profile && is_one_of(rest[0], " _-") && rest.substr(1, 3) == "mig" &&
      is_one_of(rest[4], " _-") && is_one_of(rest[profile], digit_characters)) {
    const std::size_t last = rest.find_first_not_of("0123456789cg.", profile);
    if (last != std::string_view::npos && rest.substr(last - 1, 2) == "gb") {
      return last + 1;
    }
  }
  return name.find('(') != std::string_view::npos && starts_with(rest, ")") ? 1 : 0;
}

struct product_name {
  std::string_view capability;
  std::size_t length = 0;  // 0 for no product
};

// The product that the text starts with, in lower case.
inline product_name read_product(std::string_view text) {
  const std::vector<name_part> parts = name_parts(text);
  product_name found;
  std::size_t next = 0;
  bool has_gap = false;
  // The name that reaches furthest wins: Quadro RTX 6000 Ada is no Quadro RTX 6000.
  for (std::size_t first = 0; first < parts.size(); ++first) {
    std::string name;
    for (std::size_t last = first; last < parts.size(); ++last) {
      name += parts[last].text;
      const std::string_view number = meaning_in_data("products", name);
      if (!number.empty() && last >= next) {
        found.capability = number;
        next = last + 1;
        has_gap = last > first;
      }
    }
    if (!is_name_word("before", parts[first].text)) {
      break;
    }
  }
  if (next == 0) {
    return {};
  }
  for (; next < parts.size(); ++next) {
    const std::string_view word = parts[next].text;
    const bool is_size = next + 1 < parts.size() && parts[next + 1].text == "gb" &&
                         word.find_first_not_of(digit_characters) == std::string_view::npos;
    const std::size_t gap = parts[next - 1].end;
    const bool follows_dash = text[gap] == '-' && gap + 1 + word.size() == parts[next].end;
    if (is_size) {
      ++next;
    } else if (!is_name_word("after", word) && !(has_gap && is_name_word("after_gap", word)) &&
               !(follows_dash && is_name_word("after_dash", word))) {
      break;
    }
  }
  found.length = parts[next - 1].end;
  found.length += length_of_ending(text.substr(0, found.length), text.substr(found.length));
  return found.length < text.size() && is_one_of(text[found.length], "._=-") ? product_name()
                                                                             : found;
}

// The list with each product as its capability.
inline std::string with_products_as_numbers(std::string_view list) {
  constexpr std::size_t longest_name = 100;
  constexpr std::string_view word_characters = "abcdefghijklmnopqrstuvwxyz0123456789+._=-";
  std::string plain = lower_case(list);
  // CMake turns the spaces of an unquoted name into semicolons.
  const bool unquoted = plain.find(' ') == std::string::npos;
  for (std::size_t at = 0; at < plain.size(); ++at) {
    if (plain.compare(at, 2, "\xC2\xA0") == 0) {
      plain.replace(at, 2, "  ");
    } else if (unquoted && plain[at] == ';') {
      plain[at] = ' ';
    }
  }
  std::string text;
  std::size_t copied = 0;
  for (std::size_t at = 0; (at = plain.find_first_of(word_characters, at)) != std::string::npos;) {
    const product_name product = read_product(std::string_view(plain).substr(at, longest_name));
    if (product.length > 0) {
      text.append(list.substr(copied, at - copied)).append(product.capability);
      copied = at + product.length;
    }
    at = plain.find_first_not_of(word_characters, at + product.length);
  }
  return text.append(list.substr(copied));
}

// Whether a word that was refused starts the name of a product.
inline bool starts_a_product(std::string_view word) {
  return is_name_word("before", word) || word == "rtx" || word == "gtx" || word == "titan";
}

}  // namespace smfit::detail
