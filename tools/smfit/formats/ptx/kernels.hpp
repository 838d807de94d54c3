// What can be told of a PTX file's kernels. These throw util::error for text that is not PTX.
#pragma once

#include <string>
#include <string_view>

namespace smfit::ptx {

// Whether it has kernels, and each is empty or only traps.
bool has_only_idle_kernels(std::string_view text);

}  // namespace smfit::ptx
