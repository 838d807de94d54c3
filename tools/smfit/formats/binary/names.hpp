// Mangled names without what differs between two builds of one kernel.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace smfit::binary {

// Without the module's id, which can hold the compiler's process number.
std::string stable_name(std::string_view name);

// The same for one kernel in two builds, also where CUB and Thrust have put their version and the
// architectures into its namespaces. It is no longer a mangled name.
std::string kernel_key(std::string_view name);

// CUB puts its EmptyKernel into each file that includes it, so the name tells a reader nothing.
// Both take symbols or demangled names.
bool is_helper_kernel(std::string_view name);
void put_helpers_last(std::vector<std::string>& names);

}  // namespace smfit::binary
