#include "binary/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "binary/bytes.hpp"

namespace smfit::binary {
namespace {

std::string temporary_pattern() {
  const char* folder = std::getenv("TMPDIR");
  return std::string(folder != nullptr && *folder != '\0' ? folder : "/tmp") + "/smfit-XXXXXX";
}

[[noreturn]] void fail_to_create(const std::string& path) {
  fail_with_errno("cannot write in " + path.substr(0, path.rfind('/')) + " (TMPDIR)");
}

}  // namespace

void fail_with_errno(const std::string& what) {
  throw unreadable(what + ": " + std::strerror(errno));
}

descriptor::~descriptor() {
  if (number_ >= 0) {
    close(number_);
  }
}

void descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(number_, bytes.data(), bytes.size());
    if (written < 0) {
      fail_to_create(temporary_pattern());
    }
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

mapped_file::mapped_file(const std::string& path) {
  // Without O_NONBLOCK, a named pipe would wait for a writer.
  map(descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)));
}

void mapped_file::map(const descriptor& file) {
  struct stat status {};
  if (file.number() < 0 || fstat(file.number(), &status) != 0) {
    fail_with_errno("cannot be opened");
  }
  if (!S_ISREG(status.st_mode)) {
    throw unreadable("not a regular file");
  }
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size > 0) {
    void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number(), 0);
    if (start == MAP_FAILED) {
      fail_with_errno("cannot be read");
    }
    bytes_ = {static_cast<const char*>(start), size};
  }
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

descriptor temporary_file() {
  std::string path = temporary_pattern();
  const int number = mkostemp(path.data(), O_CLOEXEC);
  if (number < 0) {
    fail_to_create(path);
  }
  unlink(path.c_str());
  return descriptor(number);
}

temporary_folder::temporary_folder() : path_(temporary_pattern()) {
  if (mkdtemp(path_.data()) == nullptr) {
    fail_to_create(path_);
  }
}

temporary_folder::~temporary_folder() {
  if (DIR* folder = opendir(path_.c_str())) {
    while (const dirent* entry = readdir(folder)) {
      unlink((path_ + '/' + entry->d_name).c_str());
    }
    closedir(folder);
  }
  rmdir(path_.c_str());
}

std::vector<std::string> folder_entries(const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  if (!folder) {
    fail_with_errno("cannot be opened");
  }
  std::vector<std::string> names;
  while (const dirent* entry = readdir(folder.get())) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") {
      names.emplace_back(name);
    }
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace smfit::binary
