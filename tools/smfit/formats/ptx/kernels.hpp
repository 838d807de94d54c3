// What can be told of a PTX file's kernels. These throw util::error for text that is not PTX.
#pragma once

#include <string>
#include <string_view>

namespace smfit::ptx {

// Whether it has kernels, and each is empty or only traps.
bool has_only_idle_kernels(std::string_view text);

// The text with only a few of its kernels, which together use every instruction that any does.
std::string sample_of_kernels(std::string_view text);

// `target` is as in "sm_86".
std::string with_target(std::string text, const std::string& target);

}  // namespace smfit::ptx
