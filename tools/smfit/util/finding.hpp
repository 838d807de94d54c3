#pragma once

#include <optional>
#include <string>
#include <vector>

#include "util/error.hpp"
#include "util/json.hpp"
#include "util/text.hpp"

namespace smfit::util {

// The parts of a policy's rule that would accept a failure.
struct gap_rule {
  std::string gpu;
  std::string file;
  // A pattern, or empty for all kernels.
  std::string kernels = {};
};

// An error, a warning or an unmet requirement.
struct finding {
  // Empty where it concerns no one file.
  std::string path;
  std::string message;
  std::optional<gap_rule> rule = {};
};

inline json findings_json(const std::vector<finding>& findings) {
  return json::list(findings, [](const finding& found) {
    return json::object({{"path", json::text_or_null(found.path)}, {"message", found.message}});
  });
}

inline void print_findings(const std::vector<finding>& findings, const std::string& label = "") {
  for (const finding& found : findings) {
    print_error(label + (found.path.empty() ? "" : found.path + ": ") + found.message);
  }
}

}  // namespace smfit::util
