// These algorithms take a whole container, as C++17 has no <ranges>.
#pragma once

#include <algorithm>
#include <functional>
#include <type_traits>
#include <vector>

#include "util/text.hpp"

namespace smfit::util {

template <class Items, class Test>
bool any_of(const Items& items, const Test& test) {
  return std::any_of(std::begin(items), std::end(items), test);
}

template <class Items, class Test>
bool all_of(const Items& items, const Test& test) {
  return std::all_of(std::begin(items), std::end(items), test);
}

template <class Items, class Test>
bool none_of(const Items& items, const Test& test) {
  return !util::any_of(items, test);
}

template <class Items, class Test>
std::size_t count_if(const Items& items, const Test& test) {
  return static_cast<std::size_t>(std::count_if(items.begin(), items.end(), test));
}

// Returns the first item that passes the test, or else null.
template <class Items, class Test>
auto* first_where(Items& items, const Test& test) {
  const auto first = std::find_if(items.begin(), items.end(), test);
  return first != items.end() ? &*first : nullptr;
}

// Returns the number of items if none is equal to `value`.
template <class Item, class Value>
std::size_t index_of(const std::vector<Item>& items, const Value& value) {
  return static_cast<std::size_t>(std::find(items.begin(), items.end(), value) - items.begin());
}

template <class Item, class Value>
bool contains(const std::vector<Item>& items, const Value& value) {
  return index_of(items, value) < items.size();
}

template <class Item, class Test>
void erase_if(std::vector<Item>& items, const Test& test) {
  items.erase(std::remove_if(items.begin(), items.end(), test), items.end());
}

template <class Item, class Test>
std::vector<Item> filtered(std::vector<Item> items, const Test& is_kept) {
  util::erase_if(items, std::not_fn(is_kept));
  return items;
}

// Returns what `convert` makes of each item. It may also be a pointer to a member.
template <class Items, class Convert>
auto transformed(const Items& items, const Convert& convert) {
  std::vector<std::decay_t<decltype(std::invoke(convert, *items.begin()))>> results;
  results.reserve(items.size());
  for (const auto& item : items) {
    results.push_back(std::invoke(convert, item));
  }
  return results;
}

template <class Map>
auto values_of(const Map& map) {
  return transformed(map, &Map::value_type::second);
}

template <class Item, class More = std::vector<Item>>
void append(std::vector<Item>& items, const More& more) {
  items.insert(items.end(), more.begin(), more.end());
}

// Returns the items in order, and without repeats.
template <class Item>
std::vector<Item> sorted(std::vector<Item> items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
  return items;
}

}  // namespace smfit::util
