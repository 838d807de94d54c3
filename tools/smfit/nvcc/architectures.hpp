// Finds the images that nvcc makes of one command's architecture flags. Failures are thrown as
// util::error.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "nvcc/invocation.hpp"

namespace smfit::nvcc {

// Takes all, all-major or native, or an empty word for nvcc's default, and returns its images.
using image_source = std::function<std::vector<image>(const std::string& word)>;

std::vector<image> images_of(const word_list& arguments, const image_source& ask_compiler);

// Returns the dry run that shows what such a word means to the compiler of `run`.
os::process dry_run_for(const invocation& run, const std::string& word);

// Returns the flag that adds a pass, with only its PTX.
std::string flag_for_pass(architecture pass);

}  // namespace smfit::nvcc
