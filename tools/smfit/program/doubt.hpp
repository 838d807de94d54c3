// A doubt names something that a witness may hide. The key of such a pass is its whole text.
#pragma once

#include <string>

namespace smfit::program {

struct doubt {
  enum class cause : unsigned char {
    // The witness lacks the attribute, and the source gives its value by a name.
    attribute_value,
    unknown_pragma,
    // The witness writes every NaN alike, and the source does not spell this one where it is used.
    nan_constant,
    // The witness writes an integer of 128 bits as `long long`.
    wide_integer,
    // `decltype` reads a name that may have such a type.
    wide_decltype,
    // These options make cicc read more than the witness shows.
    option,
  };

  cause why;
  // The name is that of the attribute, pragma, type or option.
  std::string name;
};

}  // namespace smfit::program
