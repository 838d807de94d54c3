// Whole files. Failures are thrown as cli::error, with the path.
#pragma once

#include <string>
#include <string_view>

namespace smfit::measure {

bool file_exists(const std::string& path);
std::string read_text(const std::string& path);
// Readers see the old file or the new one, whenever the program is stopped.
void replace_text(const std::string& path, std::string_view text);
void make_folders(const std::string& path);

// Absolute, with the links resolved in as much of it as exists.
std::string real_path(const std::string& path);

}  // namespace smfit::measure
