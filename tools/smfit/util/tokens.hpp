// Splits text that has the comments and strings of C, as C++ and PTX do.
#pragma once

#include <string_view>

namespace smfit::util {

// A word is made of letters, digits, underscores and the `marks`.
bool is_word_letter(char letter, std::string_view marks = "");

// Takes the next word, string or single character off the text, and passes over comments and white
// space. The token is empty only at the end.
std::string_view take_token(std::string_view& text, std::string_view marks = "");

}  // namespace smfit::util
