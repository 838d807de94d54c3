#include "diff/matching.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "util/paths.hpp"
#include "util/ranges.hpp"

namespace smfit::diff {
namespace {

using compile_db::compile_entry;
using compile_db::database;

struct source_file {
  std::string path;
  std::string name;
  std::vector<const compile_entry*> compiles;
};

std::vector<source_file> sources_of(const database& build) {
  std::map<std::string, std::vector<const compile_entry*>> by_path;
  for (const compile_entry& entry : build.compiles) {
    by_path[entry.source].push_back(&entry);
  }
  return util::transformed(by_path, [&build](const auto& entry) {
    return source_file{entry.first, source_name(build, entry.first), entry.second};
  });
}

std::string last_parts(const std::string& path, int count) {
  std::size_t start = path.size();
  for (; count > 0 && start != 0 && start != std::string::npos; --count) {
    start = path.rfind('/', start - 1);
  }
  return start == std::string::npos ? path : path.substr(start);
}

// Sources are paired by path, by name, and then by the longest end of a path that only they share.
std::vector<sides<source_file>> pair_sources(sides<source_file> files) {
  constexpr int most_parts = 16;
  std::vector<std::function<std::string(const source_file&)>> keys{&source_file::path,
                                                                   &source_file::name};
  for (int count = most_parts; count > 0; --count) {
    keys.emplace_back([count](const source_file& file) { return last_parts(file.path, count); });
  }
  return pair_up(std::move(files), keys);
}

// Returns the folders in which two names differ, before the end that they share.
std::pair<std::string, std::string> differing_folders(const sides<source_file>& pair) {
  std::string before = pair[0][0].name;
  std::string after = pair[1][0].name;
  while (!before.empty() && util::file_name(before) == util::file_name(after)) {
    for (std::string* name : {&before, &after}) {
      const std::size_t slash = name->rfind('/');
      name->resize(slash == std::string::npos ? 0 : slash);
    }
  }
  const auto with_slash = [](const std::string& name) { return name.empty() ? name : name + '/'; };
  return {with_slash(before), with_slash(after)};
}

// Without a CMakeCache.txt, a name can start with its checkout's folder. That is no move.
void drop_checkout_folders(std::vector<sides<source_file>>& pairs) {
  std::map<std::pair<std::string, std::string>, std::vector<sides<source_file>*>> by_folders;
  for (sides<source_file>& pair : pairs) {
    if (has_one_each(pair)) {
      by_folders[differing_folders(pair)].push_back(&pair);
    }
  }
  for (const auto& [folders, members] : by_folders) {
    if (members.size() * 2 > pairs.size()) {
      for (sides<source_file>* pair : members) {
        (*pair)[0][0].name.erase(0, folders.first.size());
        (*pair)[1][0].name.erase(0, folders.second.size());
      }
    }
  }
}

// Outside CMake, the object's name tells the compiles of one source apart.
std::string target_of(const compile_entry* entry) {
  return entry->target.empty()
             ? util::path_below(entry->directory, entry->output).value_or(entry->output)
             : entry->target;
}

std::string configuration_of(const compile_entry* entry) { return entry->configuration; }

// Compiles are grouped by target and configuration, then by target, and the rest stay together. So
// a file that was compiled for each architecture is held against the one compile in its place.
std::vector<sides<const compile_entry*>> group_compiles(sides<const compile_entry*> compiles) {
  const auto on_both_sides = [](const sides<const compile_entry*>& group) {
    return !group[0].empty() && !group[1].empty();
  };
  std::vector<sides<const compile_entry*>> groups;
  const auto group_by = [&](const auto& key, const auto& accept) {
    util::append(groups, take_groups(compiles, key, accept));
  };
  group_by([](const compile_entry* entry) { return target_of(entry) + '/' + entry->configuration; },
           on_both_sides);
  group_by(target_of, on_both_sides);
  group_by([](const compile_entry*) { return std::string(); }, [](const auto&) { return true; });
  return groups;
}

std::vector<image> images_of_all(const std::vector<const compile_entry*>& compiles) {
  std::vector<image> images;
  for (const compile_entry* entry : compiles) {
    util::append(images, entry->images);
  }
  return util::sorted(images);
}

// Returns the value if all the compiles have the same.
std::string shared_by(const std::vector<const compile_entry*>& compiles,
                      std::string (*value_of)(const compile_entry*)) {
  const std::string first = value_of(compiles.front());
  const auto same = [&](const compile_entry* entry) { return value_of(entry) == first; };
  return util::all_of(compiles, same) ? first : "";
}

void add_matches(std::vector<match>& matches, const sides<source_file>& pair) {
  sides<const compile_entry*> compiles;
  match source;
  for (const std::size_t side : {0, 1}) {
    if (!pair[side].empty()) {
      compiles[side] = pair[side][0].compiles;
      source.old_name = source.name == pair[side][0].name ? "" : source.name;
      source.name = pair[side][0].name;
    }
  }
  const std::vector<sides<const compile_entry*>> groups = group_compiles(compiles);
  for (const sides<const compile_entry*>& group : groups) {
    match& matched = matches.emplace_back(source);
    matched.before = images_of_all(group[0]);
    matched.after = images_of_all(group[1]);
    if (groups.size() > 1) {
      const std::vector<const compile_entry*>& named = group[group[1].empty() ? 0 : 1];
      matched.target = shared_by(named, target_of);
      matched.configuration = shared_by(named, configuration_of);
    }
  }
}

}  // namespace

std::vector<match> match_compiles(const database& before, const database& after) {
  std::vector<match> matches;
  std::vector<sides<source_file>> pairs = pair_sources({sources_of(before), sources_of(after)});
  drop_checkout_folders(pairs);
  for (const sides<source_file>& pair : pairs) {
    add_matches(matches, pair);
  }
  std::stable_sort(matches.begin(), matches.end(), [](const match& a, const match& b) {
    return std::tie(a.name, a.target, a.configuration) <
           std::tie(b.name, b.target, b.configuration);
  });
  return matches;
}

}  // namespace smfit::diff
