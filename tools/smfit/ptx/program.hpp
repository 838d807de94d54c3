// The program in unoptimized PTX, reduced to what it takes to compare two of them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace smfit::ptx {

struct program {
  // Digests by mangled name. Each covers all the functions and variables that its symbol reaches.
  std::map<std::string, std::string> kernels;
  // What the host or a linker can reach without a kernel: variables, and functions under RDC.
  std::map<std::string, std::string> others;
  // The kernels that are empty or only trap.
  std::size_t idle_kernels = 0;

  // Equal for equal programs.
  std::string digest() const;
};

// These two throw cli::error for text that is not PTX.
program read_program(std::string_view text);

// A few kernels that together use every instruction that any kernel does.
std::vector<std::string> kernels_with_every_instruction(std::string_view text);

struct difference {
  bool is_kernel = false;
  // Mangled.
  std::string name;
};

// Kernels come first.
std::optional<difference> first_difference(const program& one, const program& other);

}  // namespace smfit::ptx
