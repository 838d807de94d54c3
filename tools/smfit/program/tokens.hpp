// Splits C and C++ text into tokens and declarations. Every token is a view of the text.
#pragma once

#include <string_view>
#include <unordered_set>
#include <vector>

namespace smfit::program {

using token = std::string_view;

// Returns the token at or after `at`, and moves `at` past it. The token is empty at the end. Any
// text can be read. A directive is one token, as is a literal, and a run of operator signs.
token next_token(std::string_view text, std::size_t& at);

// Returns the tokens of a text, without its line markers.
std::vector<token> tokens_of(std::string_view text);

// Returns the place past a raw string whose first quote is at `quote`, or else npos.
std::size_t end_of_raw_string(std::string_view text, std::size_t quote);

// Returns 1 for a bracket that opens, and -1 for one that closes.
int nesting(token word);

bool is_in_word(char letter);
bool is_name(token word);
bool is_line_marker(token word);

// Holds the names that a text lists. The text must outlast the set.
class name_set {
 public:
  explicit name_set(std::string_view names);
  bool has(token word) const { return names_.count(word) > 0; }

 private:
  std::unordered_set<token> names_;
};

struct declaration {
  std::vector<token> tokens;
  // A function's definition has the place of the brace that opens its body. Any other has 0.
  std::size_t body = 0;
  // The packing is the `#pragma pack` that is in force, if any.
  token packing = {};

  // The token is empty past either end.
  token operator[](std::size_t at) const { return at < tokens.size() ? tokens[at] : token(); }
  bool has(token word) const;
  // Returns the place of the bracket that pairs with the one at `at`, or else the number of tokens.
  std::size_t partner(std::size_t at) const;
  // Returns the place of a defined function's name, or else the number of tokens.
  std::size_t function_name() const;
};

// Splits C text. Every token is in one declaration, so a wrong guess at an end hides nothing.
std::vector<declaration> declarations_of(std::string_view text);

}  // namespace smfit::program
