// A function or variable without what differs between two compiles of one program.
#pragma once

#include <string>
#include <vector>

#include "ptx/effects.hpp"
#include "ptx/module.hpp"

namespace smfit::ptx {

struct canonical_form {
  // In it, other symbols stand as their index in `references`.
  std::string digest;
  std::vector<const symbol*> references;
};

// Registers and labels are numbered by their first use. A value that is the same throughout the
// function counts where it is used, not where it is made. The arguments of a trap are left out.
canonical_form canonical_form_of(const symbol& subject, const module& file, effects& known);

canonical_form canonical_form_of(token_run directive, const module& file);

// A mangled name without the module's id, which can hold the compiler's process number.
std::string stable_name(token name);

// Whether the compiler named the variable, as it does strings. Only its value counts.
bool is_literal(const symbol& variable);

}  // namespace smfit::ptx
