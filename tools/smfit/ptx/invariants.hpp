// The registers of a function, and those among them that hold one value throughout: parameters,
// addresses, thread indices, and integer arithmetic on these. Even without optimization, nvcc
// repeats such values at other places for each GPU, to suit its number of registers.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ptx/module.hpp"

namespace smfit::ptx {

bool is_parameter_of(token function, token name);

class invariants {
 public:
  struct value {
    token opcode;
    token_run operands;
  };

  invariants(token function, const std::vector<statement>& code);

  // Empty unless it is one of the compiler's numbered registers.
  token type_of(token name) const;
  // Null if the register varies. Registers that are made alike share one value.
  const value* value_of(token name) const;
  // Whether the statement only declares numbered registers, or makes such a value.
  bool stands_for(const statement& step) const { return covered_.count(&step) != 0; }

 private:
  void note_writes(const statement& step);
  const value* work_out(token name, int depth);
  bool is_fixed(token operand, const statement& step) const;

  token function_;
  // By the name without its number.
  std::unordered_map<token, token> types_;
  // Null where several statements write the register.
  std::unordered_map<token, const statement*> writers_;
  std::unordered_set<token> writable_parameters_;
  std::unordered_set<token> declared_;
  std::map<std::string, value> by_recipe_;
  std::unordered_map<token, const value*> values_;
  std::unordered_set<const statement*> covered_;
};

}  // namespace smfit::ptx
