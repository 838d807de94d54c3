// Treats paths as text, since a database may come from another machine.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace smfit::util {

// Whether the path starts with a drive, as C:/build does.
bool is_windows_path(std::string_view path);

// Returns the path with forward slashes, and with no ".", ".." or slash at the end.
std::string absolute_path(const std::string& folder, std::string path);

std::string file_name(const std::string& path);
std::string folder_of(const std::string& path);

// Returns the rest of the path, if it is the folder or lies below it.
std::optional<std::string> path_below(const std::string& folder, const std::string& path);

// Returns the deepest folder that is or holds both paths.
std::string common_folder(std::string folder, const std::string& path);

}  // namespace smfit::util
