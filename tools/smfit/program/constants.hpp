// The witness writes every NaN constant alike, though the image has its sign and its payload.
#pragma once

#include <string_view>
#include <vector>

#include "program/attributes.hpp"
#include "program/tokens.hpp"

namespace smfit::program {

// The digest covers the source's statements that have a NaN in the witness. There is no doubt where
// each of them spells the usual one, as `NAN` and `numeric_limits<T>::quiet_NaN()` do.
unseen_part unseen_constants(std::string_view source, std::string_view witness,
                             const std::vector<declaration>& declarations);

}  // namespace smfit::program
