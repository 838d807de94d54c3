#include "util/files.hpp"

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <filesystem>

#include "os/files.hpp"
#include "os/system.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace smfit::util {

// Names are UTF-8, which a plain fs::path does not assume on Windows.
namespace fs = std::filesystem;

bool file_exists(const std::string& path) {
  std::error_code ignored;
  return fs::exists(fs::u8path(path), ignored);
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(fs::u8path(path), ignored);
}

std::string read_file(const std::string& path) {
  return naming_errors(path, [&] { return std::string(os::mapped_file(path).bytes()); });
}

void write_file(const std::string& path, std::string_view bytes) {
  std::string draft;
  std::FILE* file = nullptr;
  do {
    const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
    draft = path + '.' + std::to_string(now) + ".tmp";
    file = os::create_file(draft);
  } while (file == nullptr && errno == EEXIST);
  const bool written =
      file != nullptr &&
      (bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size());
  std::error_code failure;
  if (file == nullptr || std::fclose(file) != 0 || !written) {
    failure.assign(errno, std::generic_category());
  } else {
    fs::rename(fs::u8path(draft), fs::u8path(path), failure);
  }
  if (failure) {
    std::remove(draft.c_str());
    throw error("cannot write " + path + ": " + failure.message());
  }
}

void make_folders(const std::string& path) {
  std::error_code failure;
  fs::create_directories(fs::u8path(path), failure);
  if (failure) {
    throw error("cannot make the folder " + path + ": " + failure.message());
  }
}

std::string real_path(const std::string& path) {
  const fs::path whole = fs::absolute(fs::u8path(path.empty() ? "." : path));
  std::error_code failure;
  fs::path real = fs::weakly_canonical(whole, failure);
  if (failure) {
    real = whole.lexically_normal();
  }
  return (real.has_filename() ? real : real.parent_path()).generic_u8string();
}

std::vector<std::string> programs_in(const std::string& search_path, const std::string& name) {
  std::vector<std::string> programs;
  for (const std::string& folder : split_at(search_path, {&os::path_separator, 1})) {
    std::string path = (fs::u8path(folder) / (name + os::program_suffix)).u8string();
    if (os::is_program(path)) {
      programs.push_back(std::move(path));
    }
  }
  return programs;
}

std::string find_program(const std::string& name) {
  const std::vector<std::string> programs = programs_in(os::variable("PATH"), name);
  return programs.empty() ? "" : programs.front();
}

}  // namespace smfit::util
