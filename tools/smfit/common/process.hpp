// Runs another program to its end. Several threads may do so at once.
#pragma once

#include <string>
#include <vector>

namespace smfit::cli {

struct process_result {
  bool succeeded = false;
  // Standard output and error, as they came. It has the cause if the program could not start.
  std::string output;
  // Of the program and all that it waited for.
  double cpu_seconds = 0;
};

// A bare first word is looked up in PATH. An empty folder is the present one. `variables` are
// NAME=value, and go on top of this program's own.
process_result run_process(const std::vector<std::string>& command, const std::string& folder = "",
                           const std::vector<std::string>& variables = {});

}  // namespace smfit::cli
