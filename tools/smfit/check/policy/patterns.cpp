#include "check/policy/patterns.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <unordered_set>

#include "formats/binary/demangle.hpp"
#include "smfit/detail/list_words.hpp"
#include "util/text.hpp"

namespace smfit::policy {
namespace {

constexpr std::size_t most_patterns = 4;
constexpr std::size_t longest_pattern = 48;

bool is_alphanumeric(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; }

// Each start of the name that ends with a word, and each word in it that has a digit, as sm90 has.
std::set<std::string> patterns_for(const std::string& name) {
  std::set<std::string> all;
  for (std::size_t first = 0, past = 0; first < name.size(); first = past + 1) {
    for (past = first; past < name.size() && is_alphanumeric(name[past]);) {
      ++past;
    }
    const std::string word = name.substr(first, past - first);
    if (!word.empty() && past < longest_pattern) {
      all.insert(name.substr(0, past) + '*');
    }
    if (word.size() > 3 && word.size() < longest_pattern && word[0] > '9' &&
        word.find_first_of("0123456789") != std::string::npos) {
      all.insert('*' + word + '*');
    }
  }
  return all;
}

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

bool matches_file(std::string_view pattern, std::string_view name) {
  return matches(pattern, name) || matches("*/" + std::string(pattern), name);
}

std::string kernel_name(const std::string& symbol) {
  const std::string name = binary::demangle(symbol);
  return name.substr(detail::starts_with(name, "void ") ? 5 : 0);
}

std::vector<std::string> patterns_that_tell(const std::vector<std::string>& wanted,
                                            const std::vector<std::string>& others) {
  std::unordered_set<std::string> refused;
  for (const std::string& name : others) {
    const std::set<std::string> own = patterns_for(name);
    refused.insert(own.begin(), own.end());
  }
  std::vector<std::string> chosen;
  for (std::vector<std::string> left = wanted; !left.empty();) {
    std::map<std::string, std::size_t> counts;
    for (const std::string& name : left) {
      for (const std::string& pattern : patterns_for(name)) {
        counts[pattern] += refused.count(pattern) == 0 ? 1 : 0;
      }
    }
    // Among equals, a start of the name says more than a word in it, and a longer one more still.
    std::multimap<std::tuple<std::size_t, bool, std::size_t>, std::string, std::greater<>> ranked;
    for (const auto& [pattern, count] : counts) {
      if (count > 0 && count * (most_patterns - chosen.size()) >= left.size()) {
        const bool is_whole_name = pattern.find_first_of("<(", 1) == std::string::npos;
        ranked.emplace(std::tuple(count, pattern[0] != '*', is_whole_name ? pattern.size() : 0),
                       pattern);
      }
    }
    const auto best = std::find_if(ranked.begin(), ranked.end(), [&others](const auto& entry) {
      return std::none_of(others.begin(), others.end(),
                          [&](const std::string& name) { return matches(entry.second, name); });
    });
    if (best == ranked.end()) {
      return {};
    }
    chosen.push_back(best->second);
    const auto is_matched = [&best](const std::string& name) {
      return matches(best->second, name);
    };
    left.erase(std::remove_if(left.begin(), left.end(), is_matched), left.end());
  }
  // A later one may match all that an earlier one does.
  const auto is_covered = [all = chosen](const std::string& pattern) {
    return std::any_of(all.begin(), all.end(), [&](const std::string& other) {
      return other != pattern && matches(other, pattern);
    });
  };
  chosen.erase(std::remove_if(chosen.begin(), chosen.end(), is_covered), chosen.end());
  return chosen;
}

std::string as_word(std::string pattern) {
  for (char& letter : pattern) {
    const bool is_plain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
    letter = is_plain ? letter : '?';
  }
  const bool is_bare = pattern.find_first_of(" #'") == std::string::npos &&
                       pattern.find_first_of("*.") != std::string::npos;
  return is_bare ? pattern : '"' + pattern + '"';
}

}  // namespace smfit::policy
