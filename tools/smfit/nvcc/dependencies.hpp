// Makes the dependency file. nvcc writes it itself, so there is no step to run for it.
#pragma once

#include <string>
#include <vector>

#include "nvcc/options.hpp"

namespace smfit::nvcc {

bool names_dependency_file(const word_list& arguments);
bool leaves_out_system_headers(const word_list& arguments);

// Returns the words with the short names of the options for dependencies, which ccache needs.
word_list with_short_dependency_options(word_list words);

// Returns the rule that the line markers of the preprocessed files give. `arguments` are all that
// nvcc was given.
std::string dependency_rule(const std::vector<std::string>& preprocessed_files,
                            const std::vector<std::string>& arguments, const std::string& object);

}  // namespace smfit::nvcc
