// Reads arguments as nvcc does. Failures are thrown as util::error.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace smfit::nvcc {

using word_list = std::vector<std::string>;
using flag_names = std::initializer_list<std::string_view>;

bool is_any(std::string_view word, flag_names names);
bool is_flag(const std::string& word);
// Whether the word is NAME=value.
bool is_assignment(const std::string& word);
// Whether the word is one such as nvcc, /opt/cuda/bin/nvcc or nvcc-12.4.
bool names_nvcc(const std::string& word);

// Whether the word after this one is for another tool, whatever it looks like.
bool passes_next_word_on(const std::string& word);

// Returns the value of "name value" or "name=value" at `at`, which moves to the value's word.
std::optional<std::string> take_value(const word_list& words, std::size_t& at, flag_names names);
std::optional<std::string> last_value(const word_list& words, flag_names names);
bool has_flag(const word_list& words, flag_names names);

// These call a function with the place of each word, but for those that go to another tool. The
// function may move the place past an option's value.
void for_each_option(const word_list& words, const std::function<void(std::size_t& at)>& visit);
word_list without_options(const word_list& words,
                          const std::function<bool(std::size_t& at)>& is_left_out);

// Returns the text of an options file or a response file.
using file_reader = std::function<std::string(const std::string& path)>;
// This is the reader for the files of this machine.
std::string text_of_file(const std::string& path);

// Returns the words, with those of each options file in place of its flag.
word_list with_options_files(const word_list& words, const std::string& directory,
                             const file_reader& read_file);

}  // namespace smfit::nvcc
