// Does with files what std::filesystem cannot. Failures are thrown as `unreadable`.
#pragma once

#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "os/error.hpp"

namespace smfit::os {

// Maps a regular file for reading. Windows cannot remove the file while the mapping lasts.
class mapped_file {
 public:
  explicit mapped_file(const std::string& path);
  mapped_file(mapped_file&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  ~mapped_file();

  std::string_view bytes() const { return bytes_; }

 private:
  friend class scratch_file;
  explicit mapped_file(std::string_view bytes) : bytes_(bytes) {}

  std::string_view bytes_;
};

// Frees the memory of a part of a mapped file. Reading it again is no error.
void release_pages(std::string_view part);

// Nothing is left of a scratch file, whatever ends the program.
class scratch_file {
 public:
  scratch_file();
  scratch_file(const scratch_file&) = delete;
  scratch_file& operator=(const scratch_file&) = delete;
  ~scratch_file();

  void write(std::string_view bytes) const;
  // Maps what has been written. The mapping may outlast this object.
  mapped_file map() const;

 private:
  std::intptr_t handle_;
};

// Makes a folder under TMPDIR that only this user can read. It is removed with all that it holds.
class temporary_folder {
 public:
  temporary_folder();
  temporary_folder(const temporary_folder&) = delete;
  temporary_folder& operator=(const temporary_folder&) = delete;
  ~temporary_folder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Opens a file that did not exist, for writing bytes. A failure returns null, and sets errno.
std::FILE* create_file(const std::string& path);

// An id is the same for all names of one file or folder. Links are followed.
using file_id = std::pair<std::uint64_t, std::uint64_t>;
std::optional<file_id> id_of(const std::string& path);

// What follows is not there on Windows.

// Returns a text that changes whenever the file is written or replaced.
std::string stamp_of(const std::string& path);

// Makes a folder that only this user can enter, unless it is there. Throws if the folder belongs to
// another user, or others can write in it.
void make_private_folder(const std::string& path);

// While a lock lasts, no program gets another for the same path. It makes the file.
class file_lock {
 public:
  explicit file_lock(const std::string& path);
  file_lock(const file_lock&) = delete;
  file_lock& operator=(const file_lock&) = delete;
  ~file_lock();

 private:
  int file_;
};

}  // namespace smfit::os
