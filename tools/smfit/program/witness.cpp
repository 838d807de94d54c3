#include "program/witness.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "util/digest.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"
#include "util/words.hpp"

namespace smfit::program {
namespace {

constexpr const char* decimal_digits = "0123456789";

// Takes `prefix` and then `count` numbers, each with an underscore after it.
std::optional<token> after_numbers(token word, token prefix, int count) {
  if (!starts_with(word, prefix)) {
    return std::nullopt;
  }
  word.remove_prefix(prefix.size());
  for (; count > 0; --count) {
    const std::size_t end = word.find_first_not_of(decimal_digits);
    if (end == 0 || end == token::npos || word[end] != '_') {
      return std::nullopt;
    }
    word.remove_prefix(end + 1);
  }
  return word;
}

bool is_numbered(token word, token prefix) {
  return word.size() > prefix.size() && starts_with(word, prefix) &&
         word.find_first_not_of(decimal_digits, prefix.size()) == token::npos;
}

// Returns what is left of __T12, __C2, __cuda_local_var_1_2_x, __1_107300_57_x or X__188969_
// without the numbers.
std::optional<token> stem_if_made_up(token word) {
  if (word.size() < 4 || (word[1] != '_' && word.back() != '_') || !is_name(word)) {
    return std::nullopt;
  }
  if (is_numbered(word, "__T") || is_numbered(word, "__C")) {
    return token();
  }
  for (const auto& [prefix, count] : {std::pair("__cuda_local_var_", 2), {"__", 3}}) {
    if (const std::optional<token> rest = after_numbers(word, prefix, count)) {
      // The variable itself may have a made-up name.
      return rest->substr(0, rest->find("__T"));
    }
  }
  const std::size_t mark = word.rfind("__", word.size() - 3);
  return mark != token::npos && after_numbers(word.substr(mark), "__", 1) == token()
             ? std::optional(word.substr(0, mark))
             : std::nullopt;
}

bool is_keyword(token word) {
  static const name_set keywords(
      "char const double enum float int long short signed struct typedef union unsigned void "
      "volatile __restrict__ __attribute__ ___device__ __launch_bounds__");
  return keywords.has(word);
}

bool is_tag_keyword(token word) { return word == "struct" || word == "union" || word == "enum"; }

// Returns the place of the first token from `at` on that is no part of an attribute.
std::size_t past_attributes(const declaration& code, std::size_t at) {
  while (code[at] == "__attribute__") {
    at = code.partner(at + 1) + 1;
  }
  return at;
}

// Whether the declaration is `struct X {...};` or the like, and defines nothing else.
bool defines_only_a_tag(const declaration& code) {
  if (!is_tag_keyword(code[0]) || !is_name(code[1]) || code[2] != "{" ||
      code[past_attributes(code, code.partner(2) + 1)] != ";") {
    return false;
  }
  for (std::size_t at = 3; at < code.tokens.size(); ++at) {
    if (code[at] == "{" && code[at - 1] != "struct" && code[at - 1] != "union") {
      return false;
    }
  }
  return true;
}

// A function's or a variable's name stands before its parameters, its size, its value or the end.
token declared_name(const declaration& code) {
  if (code.body > 0) {
    return code[code.function_name()];
  }
  for (std::size_t at = 0; at < code.tokens.size(); ++at) {
    if (nesting(code[at]) > 0) {
      at = code.partner(at);
    } else if (is_name(code[at]) && !is_keyword(code[at]) &&
               (code[at + 1].find_first_of("([=;") == 0 ||
                code[past_attributes(code, at + 1)] == ";")) {
      return code[at];
    }
  }
  return {};
}

// The front end makes strings and constants for all code, and empty tables for the host's classes.
bool is_unused_unless_named(const declaration& code, token name) {
  const bool is_table =
      starts_with(name, "_ZTV") || starts_with(name, "_ZTT") || starts_with(name, "_ZTC");
  const auto value = std::find(code.tokens.begin(), code.tokens.end(), "=");
  return code[0] == "static" && (is_numbered(name, "__T") ||
                                 (is_table && std::none_of(value, code.tokens.end(), is_name)));
}

bool is_prototype(const declaration& code, token name) {
  const auto at = std::find(code.tokens.begin(), code.tokens.end(), name) - code.tokens.begin();
  return code.body == 0 && code.has("___device__") && code[static_cast<std::size_t>(at) + 1] == "(";
}

}  // namespace

// Such a name has a digit soon after two underscores, which is quick to look for.
std::unordered_set<token> names_that_look_made_up(std::string_view text) {
  std::unordered_set<token> names;
  for (std::size_t at = 0; at + 4 <= text.size(); ++at) {
    if (text[at] != '_' || text[at + 1] != '_') {
      continue;
    }
    const char mark = text[at + (text[at + 2] == 'T' || text[at + 2] == 'C' ? 3 : 2)];
    if ((mark < '0' || mark > '9') && !starts_with(text.substr(at), "__cuda_local_var_")) {
      continue;
    }
    std::size_t start = at;
    for (; start > 0 && is_in_word(text[start - 1]); --start) {
    }
    for (; at < text.size() && is_in_word(text[at]); ++at) {
    }
    if (const token name = text.substr(start, at - start); stem_if_made_up(name)) {
      names.insert(name);
    }
  }
  return names;
}

// Writes declarations, and then those that they reach, in a form that has no accidents. A name is
// spelled at its first use, and numbered from then on.
class witness::writer {
 public:
  explicit writer(const witness& source) : source_(source), is_queued_(source.roles_.size()) {}

  void queue(std::size_t place) {
    if (!is_queued_[place]) {
      is_queued_[place] = true;
      queue_.push_back(place);
    }
  }

  std::string digest() {
    util::digest sum;
    std::vector<std::pair<std::size_t, std::size_t>> order;
    for (std::size_t turn = 0; turn < queue_.size(); ++turn) {
      const declaration& code = source_.declarations_[queue_[turn]];
      text_ = code.packing;
      for (const token word : code.tokens) {
        write(word);
      }
      sum.add(text_);
      if (source_.roles_[queue_[turn]] != role::type) {
        order.emplace_back(queue_[turn], turn);
      }
    }
    std::sort(order.begin(), order.end());
    for (const auto& place_and_turn : order) {
      sum.add(std::to_string(place_and_turn.second));
    }
    return sum.text();
  }

  const std::vector<token>& names() const { return names_; }

 private:
  struct use {
    const meaning* known = nullptr;
    std::string number;
  };

  use& use_of(token name) {
    const auto [entry, is_new] = uses_.try_emplace(name);
    if (is_new) {
      const auto known = source_.meanings_.find(name);
      entry->second.known = known != source_.meanings_.end() ? &known->second : nullptr;
    }
    return entry->second;
  }

  void write(token word, bool may_be_alias = true) {
    if (!is_name(word)) {
      text_.append(word) += '\n';
      return;
    }
    use& name = use_of(word);
    if (may_be_alias && name.known != nullptr && !name.known->alias.empty()) {
      for (const token part : name.known->alias) {
        write(part, false);
      }
    } else if (name.number.empty()) {
      names_.push_back(word);
      name.number = '@' + std::to_string(names_.size()) + '\n';
      introduce(word, name.known);
    } else {
      text_ += name.number;
    }
  }

  void introduce(token name, const meaning* known) {
    text_ += source_.is_made_up(name) ? "@@" + std::string(stem_if_made_up(name).value_or(""))
                                      : util::replaced(name, source_.module_id_, "@");
    if (known != nullptr) {
      text_.append(" ").append(known->summary);
      for (const std::size_t place : known->declarations) {
        queue(place);
      }
    }
    text_ += '\n';
  }

  const witness& source_;
  std::vector<std::size_t> queue_;
  std::vector<bool> is_queued_;
  std::unordered_map<token, use> uses_;
  std::vector<token> names_;
  std::string text_;
};

witness::witness(std::string_view text, const std::unordered_set<token>& spelled, token module_id)
    : declarations_(declarations_of(text)), spelled_(spelled), module_id_(module_id) {
  for (std::size_t place = 0; place < declarations_.size(); ++place) {
    roles_.push_back(index(place));
  }
}

// Whatever has no shape that is known here is a root.
witness::role witness::index(std::size_t place) {
  const declaration& code = declarations_[place];
  if (is_tag_keyword(code[0]) && code[2] == ";") {
    return role::type;
  }
  if (defines_only_a_tag(code)) {
    if (code[0] == "enum") {
      return index_enum(code) ? role::type : role::root;
    }
    meanings_[code[1]].declarations.push_back(place);
    return role::type;
  }
  if (code[0] == "typedef") {
    return index_typedef(place) ? role::type : role::root;
  }
  const token name = declared_name(code);
  if (name.empty()) {
    return role::root;
  }
  meanings_[name].declarations.push_back(place);
  return is_prototype(code, name) || is_unused_unless_named(code, name) ? role::on_use : role::root;
}

// An enum's size follows from its attributes and the range of its values, so a new enumerator
// seldom changes it. Returns false for a value that is no plain number.
bool witness::index_enum(const declaration& code) {
  const std::size_t end = code.partner(2);
  std::vector<std::pair<token, std::string>> values;
  std::uint64_t bits[2] = {};
  std::uint64_t magnitude = 0;
  std::uint64_t steps = 0;
  bool is_negative = false;
  for (std::size_t at = 3; at < end; at += 2, ++steps) {
    const token name = code[at];
    if (code[at + 1] == "=") {
      is_negative = code[at + 2] == "(" && code[at + 3] == "-" && code[at + 5] == ")";
      const token number = code[at + (is_negative ? 4 : 2)];
      if (std::from_chars(number.data(), number.data() + number.size(), magnitude).ec !=
              std::errc() ||
          number.find_first_not_of("0123456789ULul") != token::npos) {
        return false;
      }
      at += is_negative ? 5 : 2;
      steps = 0;
    }
    if (!is_name(name) || (code[at + 1] != "," && at + 1 != end)) {
      return false;
    }
    const bool is_below_zero = is_negative && steps < magnitude;
    const std::uint64_t value = (is_negative ? 0 - magnitude : magnitude) + steps;
    bits[is_below_zero ? 1 : 0] |= is_below_zero ? (~value << 1) | 1 : value;
    values.emplace_back(name, (is_below_zero ? "-" : "") + std::to_string(value));
  }
  std::string size(code.packing);
  for (std::uint64_t range : bits) {
    for (size += ' '; range != 0; range >>= 1) {
      size += '1';
    }
  }
  for (std::size_t at = end + 1; at < code.tokens.size(); ++at) {
    size += code[at];
  }
  meanings_[code[1]].summary += size;
  for (const auto& [name, value] : values) {
    meanings_[name].summary += value + size;
  }
  return true;
}

// A typedef declares those of its names that are not yet known as types.
bool witness::index_typedef(std::size_t place) {
  constexpr std::size_t longest_alias = 8;
  const declaration& code = declarations_[place];
  if (code.has("{")) {
    return false;
  }
  const std::size_t last = code.tokens.size() - 2;
  std::vector<token> alias;
  bool declares_any = false;
  for (std::size_t at = 1; (at = past_attributes(code, at)) < code.tokens.size(); ++at) {
    const token word = code[at];
    meaning* known = is_name(word) && !is_keyword(word) ? &meanings_[word] : nullptr;
    if (known != nullptr && !known->is_typedef && !is_tag_keyword(code[at - 1])) {
      known->is_typedef = declares_any = true;
      // No variable has a mangled name of a type, so such a name can be replaced wherever it is.
      // But `long long` may stand for __int128, which only the name tells.
      if (at == last && starts_with(word, "_Z") && alias.size() <= longest_alias &&
          std::count(alias.begin(), alias.end(), "long") < 2 &&
          std::all_of(code.tokens.begin(), code.tokens.end() - 1, is_name)) {
        known->alias = alias;
      } else {
        known->declarations.push_back(place);
      }
    }
    if (known != nullptr && !known->alias.empty()) {
      util::append(alias, known->alias);
    } else {
      alias.push_back(word);
    }
  }
  return declares_any;
}

std::string witness::digest(std::vector<token>* reached_names) const {
  writer text(*this);
  for (std::size_t place = 0; place < roles_.size(); ++place) {
    if (roles_[place] == role::root) {
      text.queue(place);
    }
  }
  std::string result = text.digest();
  if (reached_names != nullptr) {
    *reached_names = text.names();
  }
  return result;
}

std::string witness::digest_from(token name) const {
  writer text(*this);
  if (const auto known = meanings_.find(name); known != meanings_.end()) {
    for (const std::size_t place : known->second.declarations) {
      text.queue(place);
    }
  }
  return text.digest();
}

std::vector<std::pair<token, const declaration*>> witness::definitions() const {
  std::vector<std::pair<token, const declaration*>> roots;
  for (std::size_t place = 0; place < roles_.size(); ++place) {
    if (roles_[place] == role::root) {
      roots.emplace_back(declared_name(declarations_[place]), &declarations_[place]);
    }
  }
  return roots;
}

const declaration* witness::outside_function(token name) const {
  const auto known = meanings_.find(name);
  if (known == meanings_.end() || known->second.declarations.empty()) {
    return nullptr;
  }
  const declaration& last = declarations_[known->second.declarations.back()];
  return is_prototype(last, name) ? &last : nullptr;
}

bool witness::is_made_up(token name) const {
  return stem_if_made_up(name) && spelled_.count(name) == 0;
}

}  // namespace smfit::program
