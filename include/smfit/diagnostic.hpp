// How the run-time headers report. They throw nothing of their own, and print nothing.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace smfit {

enum class severity : unsigned char { deprecation, warning, error };

constexpr const char* to_string(severity level) {
  if (level == severity::deprecation) {
    return "deprecation";
  }
  return level == severity::warning ? "warning" : "error";
}

struct diagnostic {
  smfit::severity severity;
  std::string message;
};

/// A value, or the reason why there is none. A value can come with diagnostics too.
template <class T>
struct outcome {
  std::optional<T> value;
  std::vector<diagnostic> diagnostics;
};

}  // namespace smfit
