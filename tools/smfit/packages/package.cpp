#include "packages/package.hpp"

#include <algorithm>
#include <new>

#include "binary/bytes.hpp"

#ifdef SMFIT_HAS_ARCHIVE
#include <archive.h>
#include <archive_entry.h>
#endif

namespace smfit::packages {
namespace {

using binary::starts_with;

bool is_compressed(std::string_view start) {
  // gzip, bzip2, xz, zstd and lz4
  for (const char* magic :
       {"\x1F\x8B\x08", "\xFD\x37zXZ", "\x28\xB5\x2F\xFD", "\x04\x22\x4D\x18"}) {
    if (starts_with(start, magic)) {
      return true;
    }
  }
  return starts_with(start, "BZh") && start.size() > 4 && starts_with(start.substr(4), "1AY&SY");
}

}  // namespace

bool is_zip(std::string_view start) {
  return starts_with(start, "PK\x03\x04") || starts_with(start, "PK\x05\x06");
}

bool is_package(std::string_view start) {
  constexpr std::size_t tar_magic_at = 257;
  const std::string_view tar_magic = start.substr(std::min(start.size(), tar_magic_at), 6);
  return is_zip(start) || is_compressed(start) || tar_magic == "ustar " ||
         tar_magic == std::string_view("ustar\0", 6);
}

#ifdef SMFIT_HAS_ARCHIVE

package::package(std::string_view bytes) : bytes_(bytes), reader_(archive_read_new()) {
  if (reader_ == nullptr) {
    throw std::bad_alloc();
  }
  if (is_zip(bytes)) {
    // The streaming reader would take a cut wheel for a whole one, and inflate what it skips.
    archive_read_support_format_zip_seekable(reader_);
  } else {
    archive_read_support_format_tar(reader_);
  }
  if (is_compressed(bytes)) {
    archive_read_support_format_raw(reader_);
    archive_read_support_format_empty(reader_);
    for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                               archive_read_support_filter_xz, archive_read_support_filter_zstd,
                               archive_read_support_filter_lz4}) {
      support(reader_);
    }
  }
  constexpr std::size_t block_size = std::size_t{1} << 20;
  can_go_on_ = archive_read_open_memory2(reader_, bytes.data(), bytes.size(), block_size) >= 0;
}

package::~package() { archive_read_free(reader_); }

void package::fail(long status) {
  can_go_on_ = status != ARCHIVE_FATAL;
  const char* said = archive_error_string(reader_);
  std::string cause = said != nullptr ? said : "it ends too early";
  cause.erase(cause.find_last_not_of(" .\n") + 1);
  if (is_zip(bytes_) && archive_file_count(reader_) == 0) {
    cause = "the zip has no directory at its end";
  }
  throw binary::unreadable("cut short or damaged: " + cause);
}

std::optional<package::member> package::next() {
  archive_entry* entry = nullptr;
  const int status = can_go_on_ ? archive_read_next_header(reader_, &entry) : ARCHIVE_FATAL;
  if (status == ARCHIVE_EOF) {
    return std::nullopt;
  }
  // A warning is about the name's encoding or an attribute, and the contents can still be read.
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
    fail(ARCHIVE_FATAL);
  }
  member found;
  if (archive_format(reader_) != ARCHIVE_FORMAT_RAW) {
    const char* name = archive_entry_pathname(entry);
    found.name = name != nullptr && *name != '\0' ? name : "(unreadable name)";
  }
  if (archive_entry_size_is_set(entry) != 0) {
    found.size = static_cast<std::uint64_t>(archive_entry_size(entry));
  }
  found.is_file = archive_entry_filetype(entry) == AE_IFREG && found.size != 0U;
  return found;
}

std::size_t package::read(char* buffer, std::size_t size) {
  std::size_t filled = 0;
  for (la_ssize_t got = 1; got > 0 && filled < size; filled += static_cast<std::size_t>(got)) {
    got = archive_read_data(reader_, buffer + filled, size - filled);
    if (got < 0) {
      fail(got);
    }
  }
  return filled;
}

double package::share_read() const {
  return static_cast<double>(archive_filter_bytes(reader_, -1)) /
         static_cast<double>(bytes_.size());
}

#else

package::package(std::string_view bytes) : bytes_(bytes) { fail(0); }
package::~package() = default;
void package::fail(long /*status*/) {
  throw binary::unreadable(
      std::string("this smfit was built without libarchive, so it cannot look into this ") +
      (is_zip(bytes_) ? "zip" : "package") + ". Unpack it, and inspect the folder");
}
std::optional<package::member> package::next() { fail(0); }
std::size_t package::read(char* /*buffer*/, std::size_t /*size*/) { fail(0); }
double package::share_read() const { return reader_ != nullptr ? 1 : 0; }

#endif

}  // namespace smfit::packages
