// Gives kernels names that do not differ between two builds.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/binary/modules.hpp"

namespace smfit::binary {

// Takes the module's id out of a symbol. That id can hold the compiler's process number.
std::string stable_name(std::string_view symbol);

// These names leave out the namespaces in which CUB and Thrust put their version and architectures.
// For a symbol that is too long to demangle, `instance` and `full` are mangled.
struct kernel_names {
  // For void ops::gemm<8>(int*), these are ops::gemm, ops::gemm<8> and ops::gemm<8>(int*).
  std::string bare;
  std::string instance;
  std::string full;
  // This is the name that messages show, without "void ".
  std::string shown;
};

std::string without_void(const std::string& name);

// Code without a symbol has the name "(unnamed)".
kernel_names names_of_kernel(std::string_view symbol);

// CUB puts its EmptyKernel into each file that includes it, so the name tells a reader nothing.
// Both functions take symbols or demangled names.
bool is_helper_kernel(std::string_view name);
void put_helpers_last(std::vector<std::string>& names);

// These are the strings of a file outside its modules. Host code registers a kernel by its symbol,
// so that symbol is among them, even in a stripped file.
class host_strings {
 public:
  explicit host_strings(const built_file& file) : file_(file) {}

  // The first call reads all the strings of the file.
  bool has(std::string_view symbol);

 private:
  const built_file& file_;
  std::optional<std::vector<std::string_view>> by_ending_;
};

}  // namespace smfit::binary
