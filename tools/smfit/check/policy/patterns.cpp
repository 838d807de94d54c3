#include "check/policy/patterns.hpp"

#include <cstdint>

#include "formats/packages/walker.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::policy {
namespace {

constexpr std::size_t piece_size = 4;
constexpr std::string_view wildcards = "*?";

}  // namespace

bool matches(std::string_view pattern, std::string_view text) {
  std::size_t at = 0;
  std::size_t after_star = std::string_view::npos;
  std::size_t taken_by_star = 0;
  for (std::size_t place = 0; place < text.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      after_star = ++at;
      taken_by_star = place;
    } else if (at < pattern.size() && (pattern[at] == '?' || pattern[at] == text[place])) {
      ++at;
      ++place;
    } else if (after_star != std::string_view::npos) {
      at = after_star;
      place = ++taken_by_star;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

void pattern_set::add(std::string_view pattern, std::size_t id) {
  if (pattern.find_first_of(wildcards) == std::string_view::npos) {
    add_literal(pattern, id);
    return;
  }
  std::string_view rarest;
  std::size_t fewest = SIZE_MAX;
  for (std::size_t at = 0; at + piece_size <= pattern.size(); ++at) {
    const std::string_view piece = pattern.substr(at, piece_size);
    const auto sharing = by_piece_.find(piece);
    const std::size_t count = sharing == by_piece_.end() ? 0 : sharing->second.size();
    if (count <= fewest && piece.find_first_of(wildcards) == std::string_view::npos) {
      rarest = piece;
      fewest = count;
    }
  }
  by_piece_[rarest].emplace_back(pattern, id);
}

void pattern_set::find_literals(std::string_view text, std::vector<std::size_t>& ids) const {
  if (const auto entry = literals_.find(text); entry != literals_.end()) {
    util::append(ids, entry->second);
  }
}

void pattern_set::find(std::string_view text, std::vector<std::size_t>& ids) const {
  const auto try_patterns_under = [&](std::string_view piece) {
    const auto entry = by_piece_.find(piece);
    for (std::size_t at = 0; entry != by_piece_.end() && at < entry->second.size(); ++at) {
      if (matches(entry->second[at].first, text)) {
        ids.push_back(entry->second[at].second);
      }
    }
  };
  find_literals(text, ids);
  try_patterns_under({});
  for (std::size_t at = 0; at + piece_size <= text.size() && !by_piece_.empty(); ++at) {
    try_patterns_under(text.substr(at, piece_size));
  }
}

std::vector<std::size_t> pattern_set::find_file(const std::string& name) const {
  const std::string path = '/' + name;
  std::vector<std::size_t> ids;
  find(path, ids);
  for (std::size_t slash = 0; slash != std::string::npos; slash = path.find('/', slash + 1)) {
    find(std::string_view(path).substr(slash + 1), ids);
  }
  return util::sorted(std::move(ids));
}

std::string as_word(std::string pattern) {
  for (char& letter : pattern) {
    const bool is_plain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
    letter = is_plain ? letter : '?';
  }
  const bool needs_quotes = pattern.find_first_of(" #'") != std::string::npos;
  return needs_quotes ? '"' + pattern + '"' : pattern;
}

std::string lasting_pattern(const std::string& name) {
  const std::size_t dot = name.find('.', name.rfind('/') + 1);
  const std::size_t hash_size = packages::hash_in_name(name).size();
  return dot == std::string::npos ? name
                                  : name.substr(0, dot - hash_size) + (hash_size > 0 ? "*" : ".*");
}

std::string kernel_words(const std::string& name) {
  const std::string word = as_word(name);
  return (util::contains(word, name) ? "kernel " : "kernels ") + word;
}

}  // namespace smfit::policy
