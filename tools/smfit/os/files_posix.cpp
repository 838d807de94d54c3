#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "os/files.hpp"
#include "os/system.hpp"

namespace smfit::os {
namespace {

[[noreturn]] void fail_with_errno(const std::string& what) {
  throw unreadable(what + ": " + std::strerror(errno));
}

std::string temporary_root() {
  const std::string chosen = variable("TMPDIR");
  return chosen.empty() ? "/tmp" : chosen;
}

[[noreturn]] void fail_to_create() {
  fail_with_errno("cannot write in " + temporary_root() + " (TMPDIR)");
}

std::string_view map_whole(int file) {
  struct stat status {};
  if (file < 0 || fstat(file, &status) != 0) {
    fail_with_errno("cannot be opened");
  }
  if (!S_ISREG(status.st_mode)) {
    throw unreadable("not a regular file");
  }
  const auto size = static_cast<std::size_t>(status.st_size);
  void* start = size == 0 ? nullptr : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  if (start == MAP_FAILED) {
    fail_with_errno("cannot be read");
  }
  return {static_cast<const char*>(start), size};
}

}  // namespace

mapped_file::mapped_file(const std::string& path) {
  struct opened {
    int number;
    ~opened() { close(number); }
  };
  // Without O_NONBLOCK, a named pipe would wait for a writer.
  const opened file{open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
  bytes_ = map_whole(file.number);
}

mapped_file::~mapped_file() {
  if (!bytes_.empty()) {
    munmap(const_cast<char*>(bytes_.data()), bytes_.size());
  }
}

void release_pages(std::string_view part) {
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  const std::size_t before = reinterpret_cast<std::uintptr_t>(part.data()) % page;
  madvise(const_cast<char*>(part.data()) - before, before + part.size(), MADV_DONTNEED);
}

scratch_file::scratch_file() {
  std::string path = temporary_root() + "/smfit-XXXXXX";
  handle_ = mkostemp(path.data(), O_CLOEXEC);
  if (handle_ < 0) {
    fail_to_create();
  }
  unlink(path.c_str());
}

scratch_file::~scratch_file() { close(static_cast<int>(handle_)); }

void scratch_file::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(static_cast<int>(handle_), bytes.data(), bytes.size());
    if (written < 0) {
      fail_to_create();
    }
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

mapped_file scratch_file::map() const { return mapped_file(map_whole(static_cast<int>(handle_))); }

temporary_folder::temporary_folder() : path_(temporary_root() + "/smfit-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) {
    fail_to_create();
  }
}

temporary_folder::~temporary_folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::FILE* create_file(const std::string& path) { return std::fopen(path.c_str(), "wbxe"); }

std::optional<file_id> id_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) {
    return std::nullopt;
  }
  return file_id(status.st_dev, status.st_ino);
}

std::string stamp_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) {
    fail_with_errno(path);
  }
  return std::to_string(status.st_ino) + ' ' + std::to_string(status.st_size) + ' ' +
         std::to_string(status.st_ctim.tv_sec) + ' ' + std::to_string(status.st_ctim.tv_nsec);
}

void make_private_folder(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 && ((mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) ||
                                           stat(path.c_str(), &status) != 0)) {
    fail_with_errno("cannot make " + path);
  }
  if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    throw unreadable("another user can write in " + path);
  }
}

file_lock::file_lock(const std::string& path)
    : file_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
  if (file_ < 0) {
    fail_with_errno("cannot write " + path);
  }
  while (flock(file_, LOCK_EX) != 0 && errno == EINTR) {
  }
}

// A child that is about to start holds a copy of the descriptor, so closing would not be enough.
file_lock::~file_lock() {
  flock(file_, LOCK_UN);
  close(file_);
}

}  // namespace smfit::os
