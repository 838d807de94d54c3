#pragma once

#include <string>
#include <string_view>

namespace smfit::binary {

// With RDC, nvcc puts __nv_static_<length>_<module>_ before a name that is local to its file.
std::string_view without_module_prefix(std::string_view symbol);

// Returns a symbol as its source names it. A huge template is given as "ns::name<...>", and
// whatever cannot be demangled is given as it is.
std::string demangle(std::string_view symbol);

// Returns "ns::name<...>" for every instance of a template, and otherwise the same as demangle().
std::string template_of(std::string_view symbol);

// Returns "ns::name", without template arguments or parameters. It is empty if that cannot be told.
std::string qualified_name(std::string_view symbol);

}  // namespace smfit::binary
