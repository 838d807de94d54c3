#include "formats/ptx/text.hpp"

#include "util/error.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"
#include "util/tokens.hpp"

namespace smfit::ptx {

std::string_view take_word(std::string_view& text) {
  std::string_view token = util::take_token(text, word_marks);
  while (!token.empty() && !util::is_word_letter(token[0], word_marks)) {
    token = util::take_token(text, word_marks);
  }
  return token;
}

std::optional<header> header_of(std::string_view text) {
  constexpr std::size_t longest_comment = std::size_t{64} << 10;
  text = text.substr(0, longest_comment);
  const auto take_value_of = [&text](std::string_view directive) {
    return take_word(text) == directive ? take_word(text) : std::string_view();
  };
  const std::string_view isa = take_value_of(".version");
  const std::string_view target = take_value_of(".target");
  const unsigned number = util::leading_number(target.substr(target.find('_') + 1));
  const util::version version = util::version::at_start_of(isa);
  if (!util::contains(isa, ".") ||
      !(starts_with(target, "sm_") || starts_with(target, "compute_")) || number < 10 ||
      number > 999 || version.major < 1 || version.major > 99 || version.minor > 99) {
    return std::nullopt;
  }
  architecture arch{capability::from_number(static_cast<int>(number))};
  if (target.back() == 'a' || target.back() == 'f') {
    arch.suffix = target.back() == 'a' ? arch_suffix::a : arch_suffix::f;
  }
  return header{version, arch};
}

std::string with_target(std::string text, const std::string& target) {
  constexpr std::string_view directive = "\n.target ";
  const std::size_t at = text.find(directive);
  if (at == std::string::npos) {
    throw util::error("the compiler's output is not PTX");
  }
  const std::size_t start = at + directive.size();
  return text.replace(start, text.find_first_of(", \n", start) - start, target);
}

}  // namespace smfit::ptx
