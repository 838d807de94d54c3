// Whole files. Failures are thrown as cli::error, with the path.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace smfit::measure {

bool file_exists(const std::string& path);
// False for a time in the future, which only says that two clocks differ.
bool was_written_since(const std::string& path, std::chrono::system_clock::time_point start);
std::string read_text(const std::string& path);
// Readers see the old file or the new one, whenever the program is stopped.
void replace_text(const std::string& path, std::string_view text);
void make_folders(const std::string& path);

// Absolute, with the links resolved in as much of it as exists.
std::string real_path(const std::string& path);

}  // namespace smfit::measure
