// Files as bytes. Failures are thrown as `unreadable`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace smfit::binary {

// Throws with `what` and the text of errno.
[[noreturn]] void fail_with_errno(const std::string& what);

class descriptor {
 public:
  explicit descriptor(int number) : number_(number) {}
  descriptor(const descriptor&) = delete;
  descriptor& operator=(const descriptor&) = delete;
  ~descriptor();

  int number() const { return number_; }
  void write(std::string_view bytes) const;

 private:
  int number_;
};

// A regular file, mapped for reading.
class mapped_file {
 public:
  explicit mapped_file(const std::string& path);
  explicit mapped_file(const descriptor& file) { map(file); }
  mapped_file(mapped_file&& other) noexcept : bytes_(other.bytes_) { other.bytes_ = {}; }
  ~mapped_file();

  std::string_view bytes() const { return bytes_; }

 private:
  void map(const descriptor& file);

  std::string_view bytes_;
};

// Frees the memory of a part of a mapped file. Reading it again is no error.
void release_pages(std::string_view part);

// A file under TMPDIR that has no name, so that nothing is left whatever ends the program.
descriptor temporary_file();

// A new folder under TMPDIR, removed with the files in it.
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

// The names in a folder, sorted.
std::vector<std::string> folder_entries(const std::string& path);

}  // namespace smfit::binary
