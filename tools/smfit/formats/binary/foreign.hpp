// Checks the files that smfit does not read. Most can be passed over, but not one that may hide
// CUDA code.
#pragma once

#include <initializer_list>
#include <string_view>

namespace smfit::binary {

// The name may be in any letter case, and the endings are in lower case.
bool has_ending(std::string_view name, std::initializer_list<std::string_view> endings);

// Whether the path is one such as libx.so.1, a.o or x.dll.
bool is_named_as_binary(std::string_view path);

// Checks a file that should be a binary, and starts as none that smfit reads. Throws `unreadable`
// if it is empty or wiped, and `unchecked` unless it is a linker script or for a system without
// CUDA.
void check_foreign_binary(std::string_view path, std::string_view start);

// Checks an object in which no fatbin was found. Throws `unchecked` if the host compiler keeps them
// in a form of its own until the link.
void check_host_lto(std::string_view bytes);

}  // namespace smfit::binary
