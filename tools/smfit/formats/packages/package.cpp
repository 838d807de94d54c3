#include "formats/packages/package.hpp"

#include <algorithm>
#include <new>

#include "formats/binary/bytes.hpp"
#include "formats/binary/foreign.hpp"
#include "formats/binary/static_archive.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

#ifdef SMFIT_HAS_ARCHIVE
#include <archive.h>
#include <archive_entry.h>
#endif

namespace smfit::packages {
namespace {

[[maybe_unused]] constexpr std::size_t unpacked_block = std::size_t{256} << 10;

// libarchive looks for a zip's directory only in the last 16 KiB, and a comment may have 64.
[[maybe_unused]] std::string_view without_zip_comment(std::string_view zip) {
  constexpr std::size_t record_size = 22;
  constexpr std::size_t longest_comment = 0xFFFF;
  for (std::size_t size = 0; size <= longest_comment && size + record_size <= zip.size(); ++size) {
    const std::string_view record = zip.substr(zip.size() - size - record_size, record_size);
    if (starts_with(record, "PK\x05\x06") &&
        binary::load<std::uint16_t>(record, record_size - 2, "") == size) {
      return zip.substr(0, zip.size() - size);
    }
  }
  return zip;
}

}  // namespace

bool is_zip(std::string_view start) {
  return starts_with(start, "PK\x03\x04") || starts_with(start, "PK\x05\x06");
}

bool is_package(std::string_view start) {
  constexpr std::size_t tar_magic_at = 257;
  const std::string_view tar_magic = start.substr(std::min(start.size(), tar_magic_at), 6);
  return is_zip(start) || is_compressed(start) || binary::is_debian_package(start) ||
         tar_magic == "ustar " || tar_magic == std::string_view("ustar\0", 6);
}

void check_foreign_container(std::string_view name, std::string_view start) {
  constexpr std::pair<const char*, const char*> kinds[] = {{"\xED\xAB\xEE\xDB", "an RPM package"},
                                                           {"7z\xBC\xAF\x27\x1C", "a 7z archive"},
                                                           {"Rar!\x1A\x07", "a RAR archive"},
                                                           {"MSCF", "a CAB archive"},
                                                           {"hsqs", "a SquashFS image"},
                                                           {"07070", "a cpio archive"},
                                                           {"LZIP", "an lzip file"},
                                                           {"xar!", "a xar archive"}};
  const bool is_text = start.find('\0') == std::string_view::npos;
  for (const auto& [magic, kind] : kinds) {
    if (starts_with(start, magic) && !is_text) {
      throw binary::unchecked(std::string("it is ") + kind + ", which smfit cannot open");
    }
  }
  if (util::contains(start, "using Makeself")) {
    throw binary::unchecked("it is a Makeself installer, which smfit cannot open");
  }
  if (!start.empty() &&
      binary::has_ending(name,
                         {".whl",  ".conda", ".zip",    ".jar", ".nupkg", ".deb", ".rpm", ".7z",
                          ".tar",  ".tgz",   ".txz",    ".gz",  ".bz2",   ".xz",  ".zst", ".lz4",
                          ".lzma", ".tar.z", ".tar.br", ".msi", ".iso",   ".sif"})) {
    throw binary::unchecked("it is named as a package, and is none that smfit can open");
  }
}

#ifdef SMFIT_HAS_ARCHIVE

package::package(std::string_view bytes, std::uint64_t most_bytes)
    : bytes_(bytes),
      room_(most_bytes),
      stream_(is_compressed(bytes) ? decompressor::open(bytes) : nullptr),
      block_(stream_ ? new char[unpacked_block] : nullptr),
      reader_(archive_read_new()) {
  if (reader_ == nullptr) {
    throw std::bad_alloc();
  }
  if (is_zip(bytes)) {
    // The streaming reader would take a cut wheel for a whole one.
    archive_read_support_format_zip_seekable(reader_);
    bytes = without_zip_comment(bytes);
  } else if (binary::is_debian_package(bytes)) {
    archive_read_support_format_ar(reader_);
  } else {
    archive_read_support_format_tar(reader_);
    // Otherwise a wiped header would pass for the end, and the checksum would not be reached.
    archive_read_set_format_option(reader_, "tar", "read_concatenated_archives", "1");
  }
  if (!stream_) {
    can_go_on_ =
        archive_read_open_memory2(reader_, bytes.data(), bytes.size(), unpacked_block) >= 0;
    return;
  }
  archive_read_support_format_raw(reader_);
  archive_read_support_format_empty(reader_);
  const auto read_block = [](archive* /*reader*/, void* self, const void** block) -> la_ssize_t {
    auto& from = *static_cast<package*>(self);
    *block = from.block_.get();
    try {
      return from.failure_ ? -1 : static_cast<la_ssize_t>(from.next_block());
    } catch (...) {
      from.failure_ = std::current_exception();
      return -1;
    }
  };
  can_go_on_ = archive_read_open(reader_, this, nullptr, read_block, nullptr) >= 0;
}

std::size_t package::next_block() {
  const std::size_t size = stream_->read(block_.get(), unpacked_block);
  if (size > room_) {
    throw past_limit("its headers and padding unpack to more than the limit for a package");
  }
  room_ -= size;
  return size;
}

package::~package() { archive_read_free(reader_); }

void package::fail(long status) {
  can_go_on_ = status != ARCHIVE_FATAL && !failure_;
  if (failure_) {
    std::rethrow_exception(failure_);
  }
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
  if (status == ARCHIVE_EOF && !failure_) {
    // Nothing else shows a plain tarball that was cut between two members.
    const bool is_plain_tar =
        !stream_ && (archive_format(reader_) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
    const std::size_t last_block = bytes_.size() - std::min(bytes_.size(), telling_bytes);
    if (is_plain_tar && bytes_.find_first_not_of('\0', last_block) != std::string_view::npos) {
      throw binary::unreadable("cut short or damaged: the tarball lacks its end");
    }
    return std::nullopt;
  }
  // A warning is about the name's encoding or an attribute, and the contents can still be read.
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
    fail(ARCHIVE_FATAL);
  }
  member next_member;
  if (archive_format(reader_) != ARCHIVE_FORMAT_RAW) {
    const char* name = archive_entry_pathname(entry);
    next_member.name = name != nullptr && *name != '\0' ? name : "(unreadable name)";
  }
  if (archive_entry_size_is_set(entry) != 0) {
    next_member.size = static_cast<std::uint64_t>(archive_entry_size(entry));
  }
  next_member.is_file =
      archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr;
  return next_member;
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
  return (stream_ ? static_cast<double>(stream_->consumed())
                  : static_cast<double>(archive_filter_bytes(reader_, -1))) /
         static_cast<double>(bytes_.size());
}

#else

package::package(std::string_view bytes, std::uint64_t most_bytes)
    : bytes_(bytes), room_(most_bytes) {
  fail(0);
}
package::~package() = default;
void package::fail(long /*status*/) {
  throw binary::unreadable(
      std::string("this smfit was built without libarchive, so it cannot look into this ") +
      (is_zip(bytes_) ? "zip" : "package") + ". Unpack it, and inspect the folder");
}
std::optional<package::member> package::next() { fail(0); }
std::size_t package::read(char* /*buffer*/, std::size_t /*size*/) { fail(0); }
double package::share_read() const { return reader_ != nullptr && room_ > 0 ? 1 : 0; }

#endif

}  // namespace smfit::packages
