// Matches and writes the patterns of a policy. `*` stands for any text, slashes too, and `?` for
// one byte.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace smfit::policy {

bool matches(std::string_view pattern, std::string_view text);

// Finds the patterns that match a text, in a time that hardly grows with their number. Each pattern
// has an id of the caller's. The patterns' bytes must outlive the set.
class pattern_set {
 public:
  void add(std::string_view pattern, std::size_t id);
  // In a literal, `*` and `?` stand for themselves.
  void add_literal(std::string_view text, std::size_t id) { literals_[text].push_back(id); }

  // These add to `ids`, perhaps with repeats.
  void find_literals(std::string_view text, std::vector<std::size_t>& ids) const;
  void find(std::string_view text, std::vector<std::size_t>& ids) const;
  // A file's pattern matches the whole name, or what follows a slash in it. One that starts with a
  // slash matches only the whole name. The ids are sorted.
  std::vector<std::size_t> find_file(const std::string& name) const;

 private:
  std::unordered_map<std::string_view, std::vector<std::size_t>> literals_;
  // Each pattern is kept under a few bytes that every matching text has, or else under no bytes.
  std::unordered_map<std::string_view, std::vector<std::pair<std::string_view, std::size_t>>>
      by_piece_;
};

// Spells a pattern as one word of a policy. A byte that a policy cannot hold becomes `?`.
std::string as_word(std::string pattern);

// Returns a file's name as a pattern, without the parts that change with a release or with
// Python's.
std::string lasting_pattern(const std::string& name);

// Returns the words that name just this kernel in a rule.
std::string kernel_words(const std::string& name);

}  // namespace smfit::policy
