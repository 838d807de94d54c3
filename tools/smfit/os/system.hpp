// Says what this process knows of itself and its surroundings.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace smfit::os {

// The first stands between the folders of PATH, and the second after the name of a program's file.
#ifdef _WIN32
inline constexpr char path_separator = ';';
inline constexpr const char* program_suffix = ".exe";
#else
inline constexpr char path_separator = ':';
inline constexpr const char* program_suffix = "";
#endif

// Makes the standard streams pass UTF-8 as it is. main() calls it first.
void prepare_streams();

// Returns a variable of the environment, which is empty where it is not set.
std::string variable(const char* name);

// Returns the file of this program, with links resolved.
std::string own_path();

// Returns the file of the program that has started this one, or nothing where that cannot be told.
// Windows lacks this function.
std::string parent_path();

bool is_program(const std::string& path);

// Returns the number of cores that this process may use, which is at least 1.
unsigned usable_cores();

// Keeps this process to those of the CPUs that it may use. If there is none, it changes nothing and
// returns false. Throws `error`. Windows lacks this function.
bool bind_to_cpus(const std::vector<int>& cpus);

// A stream has a width, in columns, only if it is a terminal.
enum class stream : unsigned char { output = 1, error = 2 };
std::optional<std::size_t> terminal_width(stream which);

// Calls the C++ library's demangler. The result is empty where that fails or is missing.
std::string demangled(const std::string& symbol);

}  // namespace smfit::os
