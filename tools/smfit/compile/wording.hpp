// Gives the words for the reasons in the log and the messages of `smfit compile`.
#pragma once

#include <string>

#include "compile/outcome.hpp"
#include "program/program.hpp"

namespace smfit::compile {

const char* word_for(nvcc::tool kind);
const char* word_for(answer result);

// Returns the reason as a clause, or nothing for `no`.
std::string clause_for(keeps_images reason);

// Returns what keeps a pass from being compared, as a phrase, or else nothing.
std::string obstacle_in(const program::identity& pass);

}  // namespace smfit::compile
