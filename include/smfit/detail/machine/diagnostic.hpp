// Makes diagnostics.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "smfit/diagnostic.hpp"

namespace smfit::detail::machine {

using diagnostics = std::vector<diagnostic>;

inline void warn(diagnostics& to, std::string message) {
  to.push_back({severity::warning, std::move(message)});
}

inline void fail(diagnostics& to, std::string message) {
  to.push_back({severity::error, std::move(message)});
}

template <class T>
outcome<T> failure(std::string message) {
  outcome<T> result;
  fail(result.diagnostics, std::move(message));
  return result;
}

}  // namespace smfit::detail::machine
