// Splits a command line into words. Nothing is expanded.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "util/text.hpp"

namespace smfit::util {

enum class quoting : unsigned char {
  // These are the rules of a POSIX shell.
  shell,
  // These are nvcc's rules for an options file, where a single quote is an ordinary character.
  options_file,
  // Windows has only double quotes, and a backslash is special only before one.
  windows,
};

// Throws error if a quote is left open.
std::vector<std::string> split_words(std::string_view line, quoting rules);

// Whether a shell would do more with the line than to split it, such as to expand a variable.
bool needs_a_shell(std::string_view line);

// Returns the text with every `from` replaced.
std::string replaced(std::string_view text, std::string_view from, std::string_view to);

}  // namespace smfit::util
