// Compiles one source with shared passes, or finds that plain nvcc must.
#pragma once

#include <string>

#include "cli/compile/log.hpp"
#include "sharing/findings.hpp"
#include "steps/runner.hpp"

namespace smfit::compile {

// Gives nvcc's exit status, having shown its messages. Where `done` has a reason for plain nvcc
// instead, it has shown nothing. `measured` is a path, or empty.
int compile_source(const steps::request& wanted, const sharing::choices& chosen,
                   const std::string& measured, outcome& done);

}  // namespace smfit::compile
