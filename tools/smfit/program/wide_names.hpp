// The witness writes an integer of 128 bits as `long long`. A type that `decltype` has taken from
// an expression has no name there either, so nothing in the witness tells its width.
#pragma once

#include "program/tokens.hpp"

namespace smfit::program {

bool is_wide_integer(token word);

// Returns a name that a `decltype` reads and that may have 128 bits, or else nothing. Only code
// outside the system headers counts. Scopes are ignored, so a wrong guess only costs a miss.
token wide_name_in_a_decltype(std::string_view source);

}  // namespace smfit::program
