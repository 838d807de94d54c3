// The functions and variables of a PTX file. All of it points into the text.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/ptx/tokens.hpp"

namespace smfit::ptx {

// An instruction or a declaration without its semicolon, a label with its colon, or a brace.
struct statement {
  token_run all;
  // What follows the guard: the opcode, then its operands.
  token_run body;

  token opcode() const { return body[0]; }
  bool is_guarded() const { return all.size() != body.size(); }
  bool is_label() const { return all.size() == 2 && all[1] == ":"; }
  // What a call goes to: a function's name, or a register. Empty for other statements.
  token callee() const;
};

enum class symbol_kind : unsigned char { kernel, function, variable };

struct symbol {
  symbol_kind kind = symbol_kind::variable;
  token name;
  // All of it.
  std::string_view text;
  // A variable's whole declaration, or all that precedes a function's body.
  token_run head;
  // Absent for a variable, and for a function that is defined elsewhere.
  std::optional<std::vector<statement>> code;

  bool says(token directive) const;
};

class module {
 public:
  // Throws util::error for text that is not PTX.
  explicit module(std::string_view text);
  module(const module&) = delete;
  module& operator=(const module&) = delete;

  const std::vector<symbol>& symbols() const { return symbols_; }
  const symbol* find(token name) const;

 private:
  const token* read_declaration(const token* first);
  void add(symbol declared);

  std::vector<token> tokens_;
  std::vector<symbol> symbols_;
  std::unordered_map<token, std::size_t> by_name_;
};

}  // namespace smfit::ptx
