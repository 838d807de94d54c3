#pragma once

#include <string>
#include <vector>

#include "util/json.hpp"
#include "util/text.hpp"

namespace smfit::util {

// A finding is an error, a warning or an unmet requirement.
struct finding {
  // The path is empty where the finding concerns no one file.
  std::string path;
  std::string message;
  // Some findings say on a line of its own what to do.
  std::string advice = {};
};

inline json findings_json(const std::vector<finding>& findings) {
  return json::list(findings, [](const finding& each) {
    return json::object({{"path", json::text_or_null(each.path)}, {"message", each.message}});
  });
}

}  // namespace smfit::util
