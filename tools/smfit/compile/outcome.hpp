// An outcome says how one compile has ended, and what it has cost and saved.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compile/repeats.hpp"
#include "nvcc/recipe.hpp"

namespace smfit::compile {

// This is the cost of one run of a tool.
struct tool_run {
  nvcc::tool kind;
  std::optional<architecture> arch;
  double cpu_seconds = 0;
  std::uint64_t peak_bytes = 0;
};

// A miss has its cause from the last miss of the same step of the same object.
enum class answer : unsigned char {
  hit,
  first_compile,
  other_compiler,
  other_flags,
  other_code,
  // The code is the same, and its lines or its folder count, or the entry has gone.
  moved_or_evicted,
  // The witness may hide something, so the key is the whole text, and that has changed.
  doubt,
};

// A lookup is one question to the store. The tool `nvcc` stands for the whole object.
struct store_lookup {
  nvcc::tool kind;
  std::optional<architecture> arch;
  answer result = answer::hit;
  // A hit has the CPU time that its step once took.
  double cpu_seconds = 0;
};

struct messages {
  std::string output;
  std::string errors;

  bool empty() const { return output.empty() && errors.empty(); }
};

struct compile_outcome {
  // The status and the messages are those that nvcc would give.
  int status = 0;
  messages said;
  // These sentences are smfit's own.
  std::vector<std::string> complaints;
  std::string object;
  // This clause says why `plain_run` must do the work instead. Then the other fields say nothing.
  std::string plain_because;
  os::process plain_run;
  // ccache has answered. On a miss, the run of smfit that it has started has reported the rest.
  bool is_from_ccache = false;

  std::size_t passes = 0;
  // Each pass that has another's PTX is here, with that other pass.
  std::vector<std::pair<architecture, architecture>> shared;
  std::vector<image> asked_for;
  std::vector<image> built;
  keeps_images kept = keeps_images::no;
  // This phrase says what a witness may hide, or what has kept a pass from being shared.
  std::string doubt;
  // Whether the measured file had the answer, if one is named.
  std::optional<bool> is_from_file;

  std::vector<tool_run> runs;
  std::vector<store_lookup> lookups;
  // This clause says what has kept the store from working.
  std::string store_trouble;
  double seconds_saved = 0;
};

}  // namespace smfit::compile
