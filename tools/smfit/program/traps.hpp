// A number that is only printed before a trap is the one difference between two passes that
// `--share` overlooks.
#pragma once

#include <vector>

#include "program/tokens.hpp"

namespace smfit::program {

// Finds the functions that go straight to a trap, and their parameters that are only printed. In
// each call, a whole number that is passed for one is replaced, so that it no longer counts.
void blank_printed_numbers(std::vector<declaration>& declarations);

}  // namespace smfit::program
