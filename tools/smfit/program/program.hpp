// The program of a pass is all that its optimizer reads. Two passes with one key get the same PTX
// from one compiler, for one architecture. docs/compile.md lists what the key ignores.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "program/doubt.hpp"
#include "program/lines.hpp"

namespace smfit::program {

// The evidence is the texts of one pass.
struct evidence {
  std::string_view witness;
  // The stub is the host's side of the kernels and variables.
  std::string_view stub;
  // The source is preprocessed.
  std::string_view source;
  // This is the part of the module's id that names hold.
  std::string_view module_id = {};
  // Whether the image names source lines, as under -lineinfo.
  bool records_lines = false;
};

struct identity {
  // The key ignores the module's id. It says too little where there is a doubt.
  std::string key;
  std::optional<program::doubt> doubt;
  // These are empty unless the image records lines.
  function_lines lines;

  // The rest is set only for comparing. This key also ignores a number that is only printed on the
  // way to a trap.
  std::string key_between_passes;
  // This is the first function whose code may depend on the architecture, if there is one.
  std::string lowered_function;
};

enum class purpose : unsigned char { storing, comparing };

identity identity_of(const evidence& pass, purpose use);

// Whether the PTX shows something that the key has ignored: a made-up name, or the place of a line
// outside the functions. Relative paths start from `directory`.
bool shows_more_than_key(std::string_view ptx, const evidence& pass, const identity& known,
                         const std::string& directory);

struct difference {
  bool is_kernel = false;
  // The name is mangled.
  std::string name;
};

// Returns the first kernel that differs or reaches something that does, or else another name that
// differs. It serves only to word a message.
std::optional<difference> first_difference(const evidence& first, const evidence& second);

}  // namespace smfit::program
