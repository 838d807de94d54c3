// An invocation is one run of nvcc, with what stands before it on a command line. Failures are
// thrown as util::error.
#pragma once

#include <optional>
#include <string>

#include "nvcc/options.hpp"
#include "os/process.hpp"
#include "smfit/arch.hpp"
#include "util/version.hpp"

namespace smfit::nvcc {

struct invocation {
  // The command is the compiler, and its arguments as they were given.
  word_list command;
  // An empty directory means the present one.
  std::string directory = {};
  // Each variable is NAME=value, as `env` sets it.
  word_list variables = {};
  // The cache is the ccache or sccache that stands before the compiler, if any.
  std::string cache = {};

  // Returns the value that the compiler gets, from `variables` or from this program's environment.
  std::string variable(const std::string& name) const;
  bool has_cache(std::string_view name) const;
};

// Takes `env`, its variables and a cache from the start of the words. The command begins with the
// first other word, whatever program that is.
invocation invocation_in(const word_list& words);

// Returns all that nvcc takes as arguments, with options files, NVCC_PREPEND_FLAGS and
// NVCC_APPEND_FLAGS spelled out.
word_list arguments_of(const invocation& run, const file_reader& read_file = text_of_file);

// Returns the process in which nvcc only prints its steps. `options` go before its arguments.
os::process dry_run_of(const invocation& run, const word_list& options = {});

// Returns the images that a dry run's text gives to fatbinary.
std::vector<image> images_in_dry_run(std::string_view dry_run);

// Returns an architecture as nvcc's flags spell it, such as "120a".
std::string name_of(architecture arch);

// Asks the compiler for its release.
util::version release_of(const invocation& run);

bool compiles_to_object(const word_list& arguments);
std::optional<std::string> output_of(const word_list& arguments);
bool passes_options_to_cicc(const word_list& arguments);
bool asks_for_jobserver(const word_list& arguments);

// Returns the value of --threads, if there is one. nvcc takes 0 for one thread on each core.
std::optional<int> threads_in(const word_list& arguments);

// Returns the arguments without those that only say how nvcc works, such as --keep and --threads.
word_list without_working_options(const word_list& arguments);

// Returns the first option with which nvcc does more than its dry run shows, if there is one.
std::optional<std::string> option_beyond_steps(const word_list& arguments);

}  // namespace smfit::nvcc
