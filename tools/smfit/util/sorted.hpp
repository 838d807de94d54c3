#pragma once

#include <algorithm>
#include <vector>

namespace smfit::util {

// In order, and without repeats.
template <class T>
std::vector<T> sorted(std::vector<T> items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
  return items;
}

}  // namespace smfit::util
