// Takes the command that follows `smfit compile` to ccache, to nvcc's steps or to plain nvcc.
#pragma once

#include "compile/source.hpp"

namespace smfit::compile {

// `options` are those that `smfit compile` was given, for the run that ccache starts on a miss. A
// command that must run as it is has not run yet: the outcome has it as `plain_run`.
compile_outcome compile_command(const nvcc::word_list& words, const nvcc::word_list& options,
                                settings request);

// Runs `plain_run`, and adds its status, messages and cost to the outcome.
void run_plainly(compile_outcome& outcome);

}  // namespace smfit::compile
