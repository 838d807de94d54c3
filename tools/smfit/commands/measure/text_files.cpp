#include "commands/measure/text_files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>

#include "binary/files.hpp"
#include "common/command.hpp"
#include "compile_db/paths.hpp"

namespace smfit::measure {

bool file_exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool was_written_since(const std::string& path, std::chrono::system_clock::time_point start) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) {
    return false;
  }
  const auto written = std::chrono::seconds(status.st_mtim.tv_sec) +
                       std::chrono::nanoseconds(status.st_mtim.tv_nsec);
  return start.time_since_epoch() < written &&
         written <= std::chrono::system_clock::now().time_since_epoch();
}

std::string read_text(const std::string& path) {
  try {
    return std::string(binary::mapped_file(path).bytes());
  } catch (const cli::error& problem) {
    throw cli::error(path + ": " + problem.what());
  }
}

void replace_text(const std::string& path, std::string_view text) {
  static std::atomic<unsigned> count{0};
  const std::string draft =
      path + '.' + std::to_string(getpid()) + '.' + std::to_string(count++) + ".tmp";
  std::ofstream file(draft, std::ios::binary);
  file << text;
  file.close();
  if (!file || std::rename(draft.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    unlink(draft.c_str());
    errno = cause;
    binary::fail_with_errno("cannot write " + path);
  }
}

void make_folders(const std::string& path) {
  if (!file_exists(path)) {
    make_folders(compile_db::folder_of(path));
    if (mkdir(path.c_str(), S_IRWXU | S_IRWXG | S_IRWXO) != 0 && errno != EEXIST) {
      binary::fail_with_errno("cannot make the folder " + path);
    }
  }
}

std::string real_path(const std::string& path) {
  const std::unique_ptr<char, void (*)(void*)> real(realpath(path.c_str(), nullptr), free);
  if (real) {
    return real.get();
  }
  if (path == ".") {
    binary::fail_with_errno("cannot find the present folder");
  }
  const std::string folder =
      path.find('/') == std::string::npos ? "." : compile_db::folder_of(path);
  return compile_db::absolute_path(real_path(folder), compile_db::file_name(path));
}

}  // namespace smfit::measure
