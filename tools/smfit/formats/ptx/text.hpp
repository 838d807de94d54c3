// Reads the words of PTX, and its header.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "smfit/image.hpp"
#include "util/version.hpp"

namespace smfit::ptx {

// A word of PTX may hold these, besides letters, digits and underscores.
inline constexpr std::string_view word_marks = ".$%";

// Takes the next word off the text, and passes over comments, strings and punctuation.
std::string_view take_word(std::string_view& text);

struct header {
  util::version isa;
  architecture target;
};

// There is no header unless the text starts with .version and .target, after any comments.
std::optional<header> header_of(std::string_view text);

// Returns the PTX with another target, such as "sm_86". Throws util::error for text that has none.
std::string with_target(std::string text, const std::string& target);

}  // namespace smfit::ptx
