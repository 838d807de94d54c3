// PTX as words, strings and single marks. Every token is a view of the text.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "smfit/detail/list_words.hpp"

namespace smfit::ptx {

using token = std::string_view;

// Leaves out comments, and the lines that only name the target or a place in the source.
std::vector<token> tokens_of(std::string_view text);

// Whether it could name a function, a variable, a register or a label.
bool is_name(token word);

using detail::starts_with;

// "ld" of "ld.param.u32", and "%tid" of "%tid.x".
inline token stem(token word) { return word.substr(0, word.find('.')); }

// Consecutive tokens.
class token_run {
 public:
  token_run() = default;
  token_run(const token* first, const token* past) : first_(first), past_(past) {}

  const token* begin() const { return first_; }
  const token* end() const { return past_; }
  std::size_t size() const { return static_cast<std::size_t>(past_ - first_); }
  // Empty past the end.
  token operator[](std::size_t index) const { return index < size() ? first_[index] : token(); }

 private:
  const token* first_ = nullptr;
  const token* past_ = nullptr;
};

}  // namespace smfit::ptx
