// Reads text with line markers, as the preprocessor and the front end write it.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "program/tokens.hpp"

namespace smfit::program {

struct line {
  // A raw string keeps its line ends, and is part of one line.
  std::string_view text;
  // The file and the number are those of the source that the text came from.
  std::string_view file;
  unsigned number = 0;
  bool is_in_system_header = false;
};

// Visits each line that is neither blank nor a marker.
void for_each_line(std::string_view text, const std::function<void(const line&)>& visit);

// These digests cover what a compiler reads in a preprocessed text. Most results depend only on the
// first.
struct text_digests {
  // The code is taken as one line. The next digest has where each of its real lines stands.
  std::string code;
  std::string line_numbers;
  std::string files;
  // Whether the code can ask where it stands, as with __builtin_LINE().
  bool reads_places = false;
};

// The names of files are taken without `hidden_folder`.
text_digests digests_of(std::string_view text, std::string_view hidden_folder = {});

// Returns the paths of the sources whose lines PTX records, by their numbers there.
std::map<token, std::string> files_named_in(std::string_view ptx);

// These are the lines of the source that a witness's functions stand on. Under -lineinfo an image
// has their numbers and columns, and the witness has no columns.
class function_lines {
 public:
  function_lines() = default;
  function_lines(std::string_view witness, const std::vector<declaration>& declarations);

  // Returns a digest of those lines, each with its place.
  std::string digest_in(std::string_view source) const;
  // Whether PTX names no other line. Relative paths start from `directory`.
  bool cover(std::string_view ptx, const std::string& directory) const;

 private:
  using line_set = std::vector<bool>;
  std::map<std::string, line_set, std::less<>> files_;
};

}  // namespace smfit::program
