// What this process knows of itself and its surroundings.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace smfit::os {

// Between the folders of PATH, and after the name of a program's file.
#ifdef _WIN32
inline constexpr char path_separator = ';';
inline constexpr const char* program_suffix = ".exe";
#else
inline constexpr char path_separator = ':';
inline constexpr const char* program_suffix = "";
#endif

// Makes the standard streams pass UTF-8 as it is. main() calls it first.
void prepare_streams();

// From the environment, and empty where it is not set.
std::string variable(const char* name);

// The file of this program, with links resolved.
std::string own_path();

// The file of the program that has started this one. It is empty where that cannot be told, and not
// there on Windows.
std::string parent_path();

bool is_program(const std::string& path);

// The cores that this process may use, and at least 1.
unsigned usable_cores();

// Keeps this process to those of the CPUs that it may use. False, with no change, if there is none.
// Throws `error`. It is not there on Windows.
bool bind_to_cpus(const std::vector<int>& cpus);

// In columns, if the stream is a terminal.
enum class stream : unsigned char { output = 1, error = 2 };
std::optional<std::size_t> terminal_width(stream which);

// The C++ library's demangler. Empty where it fails, and with a library that has none.
std::string demangled(const std::string& symbol);

}  // namespace smfit::os
