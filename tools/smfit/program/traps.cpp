#include "program/traps.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "util/ranges.hpp"

namespace smfit::program {
namespace {

// An extent has the first place of an argument or parameter, and that of the comma or bracket after
// it.
using extent = std::pair<std::size_t, std::size_t>;

std::vector<extent> arguments_at(const declaration& code, std::size_t open) {
  std::vector<extent> arguments;
  const std::size_t close = code.partner(open);
  for (std::size_t first = open + 1, at = first; at <= close && close < code.tokens.size(); ++at) {
    if (at == close || code[at] == ",") {
      arguments.emplace_back(first, at);
      first = at + 1;
    } else if (code[at] == "(" || code[at] == "{" || code[at] == "[") {
      at = code.partner(at);
    }
  }
  return arguments;
}

bool has_at(const declaration& code, std::size_t at, std::initializer_list<token> words) {
  return util::all_of(words, [&](token word) { return code[at++] == word; });
}

bool starts_statement(const declaration& code, std::size_t at) {
  return code[at - 1] == ";" || code[at - 1] == "{" || code[at - 1] == "}";
}

// Whether the function has no branch, and calls nothing but printf before the trap.
bool goes_straight_to_a_trap(const declaration& code) {
  const std::set<token> branches{"if",     "for", "while", "do", "switch", "goto",
                                 "return", "asm", "__asm", "?",  "&&",     "||"};
  for (std::size_t at = code.body + 1; at < code.tokens.size(); ++at) {
    if (starts_statement(code, at) && has_at(code, at, {"__trap", "(", ")", ";"})) {
      return true;
    }
    if (branches.count(code[at]) > 0 ||
        (is_name(code[at]) && code[at + 1] == "(" && code[at] != "printf")) {
      return false;
    }
  }
  return false;
}

// Returns the places of the names that a printf prints as they stand, where its result is not used.
std::set<std::size_t> printed_places(const declaration& code) {
  std::set<std::size_t> places;
  for (std::size_t at = code.body + 1; at < code.tokens.size(); ++at) {
    if (has_at(code, at, {"printf", "("}) &&
        (starts_statement(code, at) || has_at(code, at - 4, {"(", "void", ")", "("}))) {
      for (const auto& [first, past] : arguments_at(code, at + 1)) {
        if (first > at + 2 && past == first + 1) {
          places.insert(first);
        }
      }
    }
  }
  return places;
}

// The front end copies each of printf's arguments to a variable of its own, in one expression:
// (((__T1 = a) , (void)(__T2 = b)) , (void)(printf("...", __T1, __T2)))
bool is_discarded_copy(const declaration& code, std::size_t at) {
  if (code[at - 1] != "=" || code[at - 2].substr(0, 3) != "__T" || code[at - 3] != "(" ||
      code[at + 1] != ")") {
    return false;
  }
  std::size_t first = at - 3;
  while (code[first - 1] == "(") {
    --first;
  }
  return has_at(code, at - 6, {"(", "void", ")"}) ||
         (starts_statement(code, first) && code[at + 2] == ",");
}

bool is_only_printed(const declaration& code, token parameter,
                     const std::set<std::size_t>& printed) {
  std::set<token> copies;
  std::set<std::size_t> harmless = printed;
  for (std::size_t at = code.body + 1; at < code.tokens.size(); ++at) {
    if (code[at] == parameter && is_discarded_copy(code, at)) {
      copies.insert(code[at - 2]);
      harmless.insert({at, at - 2});
    }
  }
  for (std::size_t at = code.body + 1; at < code.tokens.size(); ++at) {
    const bool is_declared_here =
        code[at + 1] == ";" && is_name(code[at - 1]) && code[at - 1] != "return";
    if ((code[at] == parameter || (copies.count(code[at]) > 0 && !is_declared_here)) &&
        harmless.count(at) == 0) {
      return false;
    }
  }
  return true;
}

std::vector<bool> printed_parameters(const declaration& code) {
  std::vector<bool> flags;
  if (goes_straight_to_a_trap(code)) {
    const std::set<std::size_t> printed = printed_places(code);
    for (const extent& parameter : arguments_at(code, code.function_name() + 1)) {
      const token name = code[parameter.second - 1];
      flags.push_back(is_name(name) && is_only_printed(code, name, printed));
    }
  }
  return flags;
}

void blank_call(declaration& code, std::size_t open, const std::vector<bool>& printed) {
  const std::vector<extent> arguments = arguments_at(code, open);
  for (std::size_t index = 0; index < std::min(arguments.size(), printed.size()); ++index) {
    const auto [first, past] = arguments[index];
    if (printed[index] && past == first + 1 && code[first][0] >= '0' && code[first][0] <= '9') {
      code.tokens[first] = "0";
    }
  }
}

}  // namespace

void blank_printed_numbers(std::vector<declaration>& declarations) {
  std::map<token, std::vector<bool>> traps;
  for (const declaration& code : declarations) {
    if (code.body > 0 && code.has("__trap") && !code.has("__global__")) {
      if (std::vector<bool> printed = printed_parameters(code); !printed.empty()) {
        traps[code[code.function_name()]] = std::move(printed);
      }
    }
  }
  // Another file may replace a weak function with one that uses the number.
  for (const declaration& code : declarations) {
    if (code.has("__weak__")) {
      for (std::size_t at = 0; at < (code.body > 0 ? code.body : code.tokens.size()); ++at) {
        traps.erase(code[at]);
      }
    }
  }
  for (declaration& code : declarations) {
    for (std::size_t at = code.body; !traps.empty() && at > 0 && at < code.tokens.size(); ++at) {
      const bool is_call = code[at + 1] == "(" && code[at - 1] != "." && code[at - 1] != "->";
      if (const auto trap = is_call ? traps.find(code[at]) : traps.end(); trap != traps.end()) {
        blank_call(code, at + 1, trap->second);
      }
    }
  }
}

}  // namespace smfit::program
