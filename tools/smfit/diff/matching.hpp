// Finds each compile of one build in another, which may be of another checkout.
#pragma once

#include <array>
#include <iterator>
#include <map>
#include <string>
#include <vector>

#include "formats/compile_db/database.hpp"
#include "util/ranges.hpp"

namespace smfit::diff {

// Index 0 is the build before, and 1 the build after.
template <class Item>
using sides = std::array<std::vector<Item>, 2>;

// Groups the items by key, takes out each group that `accept` likes, and gives those.
template <class Item, class Key, class Accept>
std::vector<sides<Item>> take_groups(sides<Item>& items, const Key& key, const Accept& accept) {
  std::map<std::string, sides<Item>> groups;
  for (const std::size_t side : {0, 1}) {
    for (Item& item : items[side]) {
      groups[key(item)][side].push_back(std::move(item));
    }
    items[side].clear();
  }
  std::vector<sides<Item>> taken;
  for (auto& entry : groups) {
    sides<Item>& group = entry.second;
    if (accept(group)) {
      taken.push_back(std::move(group));
      continue;
    }
    for (const std::size_t side : {0, 1}) {
      std::move(group[side].begin(), group[side].end(), std::back_inserter(items[side]));
    }
  }
  return taken;
}

template <class Item>
bool has_one_each(const sides<Item>& group) {
  return group[0].size() == 1 && group[1].size() == 1;
}

// Pairs the items that alone have one key on each side, and tries the keys in turn. Each item that
// is left makes a pair with an empty side.
template <class Item>
std::vector<sides<Item>> pair_up(sides<Item> items,
                                 const std::vector<std::function<std::string(const Item&)>>& keys) {
  std::vector<sides<Item>> pairs;
  for (const auto& key : keys) {
    util::append(pairs, take_groups(items, key, has_one_each<Item>));
  }
  for (const std::size_t side : {0, 1}) {
    for (Item& item : items[side]) {
      pairs.emplace_back()[side].push_back(std::move(item));
    }
  }
  return pairs;
}

// Thor's two numbers are one GPU.
inline architecture renumbered(architecture arch) {
  return {present_number(arch.gpu), arch.suffix};
}

// A match is a source, or with `target` one of several compiles of it. Either side may have none.
struct match {
  std::string name;
  // The old name is empty if it is the same.
  std::string old_name;
  std::string target;
  std::string configuration;
  // These are the images of all compiles on each side.
  std::vector<image> before;
  std::vector<image> after;
};

// The matches are sorted by name.
std::vector<match> match_compiles(const compile_db::database& before,
                                  const compile_db::database& after);

}  // namespace smfit::diff
