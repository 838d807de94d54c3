// The patterns of a policy. `*` stands for any text, slashes too, and `?` for one byte.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace smfit::policy {

bool matches(std::string_view pattern, std::string_view text);

// The whole name, or what follows any slash in it.
bool matches_file(std::string_view pattern, std::string_view name);

// What a kernel's pattern is matched with: its demangled name, without "void ".
std::string kernel_name(const std::string& symbol);

// A few short patterns that match all of `wanted` and none of `others`. Empty if none are found.
std::vector<std::string> patterns_that_tell(const std::vector<std::string>& wanted,
                                            const std::vector<std::string>& others);

// As one word of a policy.
std::string as_word(std::string pattern);

}  // namespace smfit::policy
