// The dependency file. nvcc writes it itself, so there is no step to run for it.
#pragma once

#include <string>
#include <vector>

namespace smfit::nvcc {

// Returns the rule that the line markers of the preprocessed files give. `arguments` are all that
// nvcc was given.
std::string dependency_rule(const std::vector<std::string>& preprocessed_files,
                            const std::vector<std::string>& arguments, const std::string& object);

}  // namespace smfit::nvcc
