// The images that nvcc makes of one command's architecture flags.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "smfit/arch.hpp"

namespace smfit::compile_db {

// The values of the flags.
struct arch_flags {
  // Of several -arch, nvcc takes the last.
  std::optional<std::string> arch;
  std::vector<std::string> codes;
  std::vector<std::string> gencodes;
  // -dlto
  bool lto = false;
  // With -ptx or -cubin, nvcc writes only that kind.
  std::optional<image_kind> only;
};

// `ask` takes all, all-major, native, or an empty word for the default. Throws util::error.
std::vector<image> images_of(const arch_flags& flags,
                             const std::function<std::vector<image>(const std::string&)>& ask);

}  // namespace smfit::compile_db
