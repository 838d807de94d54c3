// Wheels, conda packages, tarballs and compressed files, read by libarchive. Nothing here writes a
// file. Failures are thrown as `unreadable`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

struct archive;

namespace smfit::packages {

// How much of a file's start tells its kind.
inline constexpr std::size_t telling_bytes = 512;

bool is_zip(std::string_view start);
bool is_package(std::string_view start);

class package {
 public:
  struct member {
    // Empty for the contents of a single compressed file.
    std::string name;
    std::optional<std::uint64_t> size;
    // Links and folders are not.
    bool is_file = false;
  };

  explicit package(std::string_view bytes);
  package(const package&) = delete;
  package& operator=(const package&) = delete;
  ~package();

  std::optional<member> next();
  // Fills the buffer from the present member, unless that ends first.
  std::size_t read(char* buffer, std::size_t size);
  // False after a failure that leaves the later members out of reach.
  bool can_go_on() const { return can_go_on_; }
  // From 0 to 1.
  double share_read() const;

 private:
  [[noreturn]] void fail(long status);

  std::string_view bytes_;
  archive* reader_ = nullptr;
  bool can_go_on_ = true;
};

}  // namespace smfit::packages
