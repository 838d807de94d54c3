#include "witness/program.hpp"

#include <algorithm>

#include "util/digest.hpp"
#include "witness/attributes.hpp"
#include "witness/traps.hpp"

namespace smfit::witness {
namespace {

constexpr const char* digits = "0123456789";

// Takes `prefix` and then `count` numbers, each with an underscore after it.
std::optional<token> after_numbers(token word, token prefix, int count) {
  if (word.substr(0, prefix.size()) != prefix) {
    return std::nullopt;
  }
  word.remove_prefix(prefix.size());
  for (; count > 0; --count) {
    const std::size_t end = word.find_first_not_of(digits);
    if (end == 0 || end == token::npos || word[end] != '_') {
      return std::nullopt;
    }
    word.remove_prefix(end + 1);
  }
  return word;
}

bool is_temporary(token word) {
  return word.size() > 3 && word.substr(0, 3) == "__T" &&
         word.find_first_not_of(digits, 3) == token::npos;
}

// What is left of __T12, __cuda_local_var_1_2_x, __1_107300_57_x or X__188969_ without the numbers.
std::optional<token> stem_if_made_up(token word) {
  if (word.size() < 4 || (word[1] != '_' && word.back() != '_') || !is_name(word)) {
    return std::nullopt;
  }
  if (is_temporary(word)) {
    return token();
  }
  for (const auto& [prefix, count] : {std::pair("__cuda_local_var_", 2), {"__", 3}}) {
    if (const std::optional<token> rest = after_numbers(word, prefix, count)) {
      return rest;
    }
  }
  const std::size_t mark = word.rfind("__", word.size() - 3);
  return mark != token::npos && after_numbers(word.substr(mark), "__", 1) == token()
             ? std::optional(word.substr(0, mark))
             : std::nullopt;
}

// static __device__ __var_used__ const char __T9[10] = "name";
bool is_function_name_string(const declaration& code) {
  const std::initializer_list<token> start{"static", "__device__", "__var_used__", "const", "char"};
  return code.tokens.size() > start.size() &&
         std::equal(start.begin(), start.end(), code.tokens.begin()) && is_temporary(code[5]) &&
         code[6] == "[" && code[8] == "]" &&
         (code[9] == ";" || (code[9] == "=" && code[10].substr(0, 1) == "\"" && code[11] == ";"));
}

// The back end reads the first two by architecture, and every NaN is written alike.
bool hides_its_meaning(token word) {
  return word.size() > 12 && word[1] == '_' &&
         (word.substr(0, 12) == "__nv_atomic_" || word.substr(0, 14) == "__nvvm_reflect" ||
          word.substr(0, 13) == "__builtin_nan");
}

// Such a name has a digit soon after two underscores, which is quick to look for.
std::unordered_set<token> names_that_look_made_up(std::string_view text) {
  std::unordered_set<token> names;
  for (std::size_t at = 0; (at = text.find("__", at)) != token::npos;) {
    const token rest = text.substr(at + 2, 16);
    const char mark = rest.size() < 2 ? ' ' : rest[rest[0] == 'T' ? 1 : 0];
    if ((mark < '0' || mark > '9') && !after_numbers(rest, "cuda_local_var_", 0)) {
      ++at;
      continue;
    }
    std::size_t start = at;
    for (; start > 0 && is_in_word(text[start - 1]); --start) {
    }
    for (; at < text.size() && is_in_word(text[at]); ++at) {
    }
    names.insert(text.substr(start, at - start));
  }
  return names;
}

}  // namespace

canonical_text::canonical_text(const evidence& pass)
    : spelled_(names_that_look_made_up(pass.source)) {
  for (declaration& code : declarations_of(pass.witness, pass.mode)) {
    if (is_function_name_string(code) && spelled_.count(code[5]) == 0) {
      strings_[code[5]].append(code[7]).append(code[10]);
    } else {
      declarations_.push_back(std::move(code));
    }
  }
  blank_printed_numbers(declarations_);
}

void canonical_text::append(std::string& text, token word) {
  const std::optional<token> stem = stem_if_made_up(word);
  if (stem && spelled_.count(word) == 0) {
    const auto [entry, is_new] = numbers_.emplace(word, numbers_.size());
    text.append("@").append(std::to_string(entry->second)).append("@").append(*stem);
    if (const auto found = is_new ? strings_.find(word) : strings_.end(); found != strings_.end()) {
      text += found->second;
    }
  } else {
    text += word;
  }
  text += '\n';
}

program read_program(const evidence& pass) {
  canonical_text form(pass);
  program found;
  std::string text;
  for (const declaration& code : form.declarations()) {
    const std::size_t start = text.size();
    for (const token word : code.tokens) {
      form.append(text, word);
      if (hides_its_meaning(word)) {
        found.doubt = word;
      }
    }
    if (code.body > 0 && &code != &form.declarations().back()) {
      found.outline.push_back(std::hash<token>()(token(text).substr(start)));
    }
  }
  std::string stub;
  form.forget_names();
  for_each_token(pass.stub, lines::ignored, [&](token word) { form.append(stub, word); });
  const unseen_attributes unseen = unseen_attributes_in(pass.source);
  found.digest = util::digest().add(text).add(stub).add(unseen.text).text();
  if (!unseen.doubt.empty()) {
    found.doubt = unseen.doubt;
  }
  return found;
}

bool names_cub_or_thrust(std::string_view witness) {
  for (const token space : {"3cub", "6thrust"}) {
    for (std::size_t at = 0; (at = witness.find(space, at)) != token::npos;) {
      at += space.size();
      if (witness.substr(at, 1).find_first_of(digits) == 0) {
        return true;
      }
    }
  }
  return false;
}

bool start_alike(const program& one, const program& other) {
  const auto [mine, theirs] = std::mismatch(one.outline.begin(), one.outline.end(),
                                            other.outline.begin(), other.outline.end());
  return mine == one.outline.end() || theirs == other.outline.end();
}

}  // namespace smfit::witness
