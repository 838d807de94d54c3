#include "program/wide_names.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "program/lines.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::program {
namespace {

bool is_decltype(token word) {
  return word == "decltype" || word == "typeof" || starts_with(word, "__decltype") ||
         starts_with(word, "__typeof");
}

// A statement ends at a semicolon or a brace that is outside all parentheses.
struct flat_statement {
  declaration code;
  // This is the nearest statement with `auto` whose braces hold this one, if there is one.
  std::optional<std::size_t> deduced_for;
};

std::vector<flat_statement> statements_outside_system_headers(std::string_view source) {
  std::vector<flat_statement> statements(1);
  std::vector<std::optional<std::size_t>> open_braces{std::nullopt};
  int parentheses = 0;
  for_each_line(source, [&](const line& next) {
    for (const token word :
         next.is_in_system_header ? std::vector<token>() : tokens_of(next.text)) {
      parentheses =
          std::max(parentheses + static_cast<int>(word == "(") - static_cast<int>(word == ")"), 0);
      if (parentheses > 0 || (word != ";" && word != "{" && word != "}")) {
        statements.back().code.tokens.push_back(word);
        continue;
      }
      if (word == "{") {
        open_braces.push_back(statements.back().code.has("auto") ? statements.size() - 1
                                                                 : open_braces.back());
      } else if (word == "}" && open_braces.size() > 1) {
        open_braces.pop_back();
      }
      statements.push_back({{}, open_braces.back()});
    }
  });
  return statements;
}

// Returns the places of the names that a statement may declare.
std::vector<std::size_t> declared_places(const declaration& code) {
  std::vector<std::size_t> places;
  std::ptrdiff_t angles = 0;
  for (std::size_t at = 1; at < code.tokens.size() && code[0] != "return"; ++at) {
    const token word = code[at];
    angles += std::count(word.begin(), word.end(), '<') - std::count(word.begin(), word.end(), '>');
    if (word == "=" && angles <= 0) {
      break;
    }
    const bool follows_type =
        is_name(code[at - 1]) || code[at - 1].find_last_of("*&>),:") == code[at - 1].size() - 1;
    const bool ends_name =
        code[at + 1].empty() || code[at + 1].find_first_of("([=,<") == 0 || word == "operator";
    if (nesting(word) > 0) {
      at = code.partner(at);
    } else if (is_name(word) && follows_type && ends_name && angles <= 0 &&
               code[at - 1] != "operator" && word != "__attribute__" && word != "const" &&
               word != "noexcept" && !is_decltype(word)) {
      places.push_back(at);
    }
  }
  return places;
}

}  // namespace

bool is_wide_integer(token word) { return starts_with(word, "__int128") || word == "__uint128_t"; }

token wide_name_in_a_decltype(std::string_view source) {
  const std::vector<flat_statement> statements = statements_outside_system_headers(source);
  std::unordered_set<token> names;
  const auto is_wide = [&names](token word) {
    return is_wide_integer(word) || names.count(word) > 0;
  };
  const auto add_names_after = [&names](const declaration& code, std::size_t first) {
    for (const std::size_t place : declared_places(code)) {
      if (place >= first) {
        names.insert(code[place]);
      }
    }
  };
  // A name is wide if a wide type stands before it, or if its type follows from something wide.
  for (std::size_t known = SIZE_MAX; std::exchange(known, names.size()) != names.size();) {
    for (const auto& [code, deduced_for] : statements) {
      if (const token* wide = util::first_where(code.tokens, is_wide)) {
        const bool is_derived = code.has("using") || code.has("auto");
        add_names_after(code, is_derived ? 0 : static_cast<std::size_t>(wide - code.tokens.data()));
        add_names_after(deduced_for ? statements[*deduced_for].code : declaration(), 0);
      }
    }
  }
  for (const auto& [code, deduced_for] : statements) {
    for (std::size_t at = 0, end = 0; at < code.tokens.size(); ++at) {
      end = is_decltype(code[at]) ? std::max(end, code.partner(at + 1)) : end;
      // Any expression may call an operator.
      if (at < end && (is_wide(code[at]) || is_wide("operator"))) {
        return is_wide(code[at]) ? code[at] : "operator";
      }
    }
  }
  return {};
}

}  // namespace smfit::program
