// Reads and writes whole files, and resolves paths on this machine. Failures are thrown as `error`,
// with the path.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace smfit::util {

// These two are also false where the answer cannot be found.
bool file_exists(const std::string& path);
bool is_folder(const std::string& path);

std::string read_file(const std::string& path);

// Readers see the old file or the new one, whenever the program is stopped.
void write_file(const std::string& path, std::string_view bytes);

// Makes the folder, and any that are missing above it.
void make_folders(const std::string& path);

// Returns the absolute path, with forward slashes. Links are resolved in as much of it as exists.
std::string real_path(const std::string& path);

// Returns the first program of that name in the folders of PATH, or else nothing.
std::string find_program(const std::string& name);
// Returns every program of that name in the folders of a value of PATH, in order.
std::vector<std::string> programs_in(const std::string& search_path, const std::string& name);

}  // namespace smfit::util
