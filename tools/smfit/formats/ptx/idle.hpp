// A kernel is idle if it writes nothing but its own stack, or if every path through it traps.
#pragma once

#include <map>
#include <string_view>

namespace smfit::ptx {

// Returns the symbol of each kernel, with whether its code leaves no doubt that it is idle.
std::map<std::string_view, bool> idleness_of_kernels(std::string_view text);

}  // namespace smfit::ptx
