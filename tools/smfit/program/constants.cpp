#include "program/constants.hpp"

#include <algorithm>
#include <map>

#include "program/lines.hpp"
#include "util/digest.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::program {
namespace {

constexpr token nan_function = "__builtin_nan";

using source_place = std::pair<unsigned, std::string_view>;

struct statement {
  // Each declaration of the witness has its number of NaNs and of question marks for this place.
  std::map<const declaration*, std::pair<std::size_t, std::size_t>> counts;
  declaration source;
};

// A constant that is only assigned or returned has gone through no arithmetic of the front end's.
bool is_taken_as_it_is(const declaration& code, std::size_t first) {
  while (code[first - 1] == "::" && is_name(code[first - 2]) && code[first - 2] != "return") {
    first -= 2;
  }
  while (code[first - 1] == "(" || code[first - 1] == "::") {
    --first;
  }
  const token before = code[first - 1];
  return before == "=" || before == "return" || before == "{" || before == "?" || before == ":";
}

std::size_t usual_nans_in(const declaration& code) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < code.tokens.size(); ++at) {
    const bool is_usual =
        (code[at] == "numeric_limits" && code[at + 4] == "quiet_NaN") ||
        ((code[at] == nan_function || code[at] == "__builtin_nanf") && code[at + 2] == "\"\"");
    count += is_usual && is_taken_as_it_is(code, at) ? 1 : 0;
  }
  return count;
}

std::size_t question_marks_in(const std::vector<token>& tokens) {
  return static_cast<std::size_t>(std::count(tokens.begin(), tokens.end(), "?"));
}

std::map<source_place, statement> statements_with_a_nan(
    std::string_view witness, const std::vector<declaration>& declarations) {
  std::map<source_place, statement> statements;
  const declaration* code = declarations.data();
  for_each_line(witness, [&](const line& next) {
    if (!util::contains(next.text, nan_function)) {
      return;
    }
    while (code != &declarations.back() && code->tokens.back().data() < next.text.data()) {
      ++code;
    }
    const std::vector<token> tokens = tokens_of(next.text);
    auto& [nans, questions] = statements[{next.number, next.file}].counts[code];
    nans += static_cast<std::size_t>(std::count_if(
        tokens.begin(), tokens.end(), [](token word) { return starts_with(word, nan_function); }));
    questions += question_marks_in(tokens);
  });
  return statements;
}

}  // namespace

unseen_part unseen_constants(std::string_view source, std::string_view witness,
                             const std::vector<declaration>& declarations) {
  const auto is_nan = [](token word) { return starts_with(word, nan_function); };
  if (util::none_of(declarations,
                    [&](const declaration& code) { return util::any_of(code.tokens, is_nan); })) {
    return {};
  }
  std::map<source_place, statement> statements = statements_with_a_nan(witness, declarations);
  util::digest digest;
  statement* open = nullptr;
  for_each_line(source, [&](const line& next) {
    if (const auto entry = statements.find({next.number, next.file}); entry != statements.end()) {
      open = &entry->second;
    }
    if (open != nullptr) {
      for (const token word : tokens_of(next.text)) {
        open->source.tokens.push_back(word);
        digest.add(word);
      }
      open = next.text.find_first_of(";{") == std::string_view::npos ? open : nullptr;
    }
  });
  for (const auto& entry : statements) {
    const declaration& spelled = entry.second.source;
    for (const auto& use : entry.second.counts) {
      // Where the front end has decided a `?` itself, it may have taken another constant.
      const auto [nans, questions] = use.second;
      if (nans > usual_nans_in(spelled) || questions < question_marks_in(spelled.tokens)) {
        return {digest.text(), doubt{doubt::cause::nan_constant, ""}};
      }
    }
  }
  return {digest.text(), std::nullopt};
}

}  // namespace smfit::program
