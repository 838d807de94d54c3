// Reads wheels, conda and Debian packages, tarballs and compressed files, through libarchive.
// Nothing here writes a file. Failures are thrown as `unreadable`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "formats/packages/decompressor.hpp"
#include "util/error.hpp"

struct archive;

namespace smfit::packages {

// This many bytes of a file's start tell its kind.
inline constexpr std::size_t telling_bytes = 512;

bool is_zip(std::string_view start);
bool is_package(std::string_view start);

// Checks a file that is no package. Throws `unchecked` if it is a container of another kind, or is
// named as one.
void check_foreign_container(std::string_view name, std::string_view start);

// This error ends the reading of the package on disk, however deep inside it the limit is passed.
struct past_limit : util::error {
  using util::error::error;
};

class package {
 public:
  struct member {
    // The name is empty for the contents of a single compressed file.
    std::string name;
    std::optional<std::uint64_t> size;
    // Links and folders are no files.
    bool is_file = false;
  };

  // A compressed package throws `past_limit` when it has given `most_bytes`, padding included.
  package(std::string_view bytes, std::uint64_t most_bytes);
  package(const package&) = delete;
  package& operator=(const package&) = delete;
  ~package();

  std::optional<member> next();
  // Fills the buffer from the present member, unless that ends first.
  std::size_t read(char* buffer, std::size_t size);
  // Some failures leave the later members out of reach.
  bool can_go_on() const { return can_go_on_; }
  // The share goes from 0 to 1.
  double share_read() const;

 private:
  [[noreturn]] void fail(long status);
  std::size_t next_block();

  std::string_view bytes_;
  std::uint64_t room_;
  std::unique_ptr<decompressor> stream_;
  std::unique_ptr<char[]> block_;
  // The stream has thrown this exception, which must not pass through libarchive.
  std::exception_ptr failure_;
  archive* reader_ = nullptr;
  bool can_go_on_ = true;
};

}  // namespace smfit::packages
