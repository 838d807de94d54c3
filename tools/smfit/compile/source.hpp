// Compiles one source as `smfit compile` does, or finds that plain nvcc must.
#pragma once

#include <string>

#include "compile/choices.hpp"
#include "compile/outcome.hpp"
#include "compile/workspace.hpp"
#include "store/store.hpp"

namespace smfit::compile {

struct settings {
  choices chosen;
  // This is the path of a measured file, if one is named.
  std::string measured = {};
  store::settings store = {};
  // Whether steps run in spite of a hit. A result that differs from the stored one is a failure.
  bool rechecks = false;
};

// A signal that ends the program first ends the steps, and removes their files.
compile_outcome compile_source(const nvcc::invocation& command, const settings& request,
                               const runner& start = os::run);

}  // namespace smfit::compile
