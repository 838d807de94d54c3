#pragma once

#include <string>
#include <string_view>

namespace smfit::binary {

// A symbol as its source names it. A huge template is given as "ns::name<...>", and whatever
// cannot be demangled as it is.
std::string demangle(std::string_view symbol);

// "ns::name<...>" for every instance of a template, and otherwise the same as demangle().
std::string template_of(std::string_view symbol);

}  // namespace smfit::binary
