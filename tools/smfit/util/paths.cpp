#include "util/paths.hpp"

#include <algorithm>
#include <vector>

#include "util/text.hpp"
#include "util/words.hpp"

namespace smfit::util {

bool is_windows_path(std::string_view path) {
  return path.size() > 2 && path[1] == ':' && (path[2] == '/' || path[2] == '\\');
}

std::string absolute_path(const std::string& folder, std::string path) {
  if (!is_windows_path(path) && !starts_with(path, "/")) {
    path = folder + '/' + path;
  }
  const bool windows = is_windows_path(path);
  std::vector<std::string> kept;
  for (const std::string& part : split_at(path, windows ? "/\\" : "/")) {
    if (part == ".." && !kept.empty()) {
      kept.pop_back();
    } else if (part != ".." && part != ".") {
      kept.push_back(part);
    }
  }
  return (windows ? "" : "/") + join(kept, "/");
}

std::string file_name(const std::string& path) { return path.substr(path.find_last_of("/\\") + 1); }

std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos || slash == 0 ? "/" : path.substr(0, slash);
}

std::optional<std::string> path_below(const std::string& folder, const std::string& path) {
  const std::string start = folder == "/" ? folder : folder + '/';
  if ((path + '/').rfind(start, 0) != 0) {
    return std::nullopt;
  }
  return path.substr(std::min(start.size(), path.size()));
}

std::string common_folder(std::string folder, const std::string& path) {
  while (folder != "/" && !path_below(folder, path)) {
    folder = folder_of(folder);
  }
  return folder;
}

}  // namespace smfit::util
