// cicc has its own code for the functions that a witness only declares, and for some of them that
// code depends on the architecture. A pass that uses one cannot take another pass's PTX.
#pragma once

#include <string>

#include "program/witness.hpp"

namespace smfit::program {

// Returns the first function or type in use that is not known to be lowered alike for all
// architectures, or else nothing.
std::string first_lowered_by_architecture(const witness& code,
                                          const std::vector<token>& reached_names);

}  // namespace smfit::program
