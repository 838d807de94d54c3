#pragma once

#include <string>

namespace smfit::ptx {

// Returns the PTX with another target, such as "sm_86". Throws util::error for text that has none.
std::string with_target(std::string text, const std::string& target);

}  // namespace smfit::ptx
