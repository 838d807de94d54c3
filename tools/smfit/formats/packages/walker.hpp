// Finds the built files in folders and packages.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/binary/modules.hpp"
#include "formats/packages/package.hpp"
#include "os/files.hpp"
#include "util/finding.hpp"

namespace smfit::packages {

// Each limit holds for one package on disk, with all that is nested in it.
struct package_limits {
  std::uint64_t member_bytes = std::uint64_t{8} << 30;
  std::uint64_t total_bytes = std::uint64_t{64} << 30;
  // A package may unpack to this many times its size, or else to `bytes_at_any_ratio`.
  std::uint64_t ratio = 200;
  std::uint64_t bytes_at_any_ratio = std::uint64_t{1} << 30;
  std::uint64_t members = 1000000;
  int depth = 4;
};

struct file_on_disk {
  std::string path;
  std::uint64_t bytes = 0;
};

// Where a built file lies.
struct location {
  // For a member of a package, the path of the package comes first.
  std::string path;
  // The root is the package on disk, or else the folder that was given. A file that was given
  // itself has an empty root.
  std::size_t root_length = 0;
  bool is_in_package = false;

  std::string root() const { return path.substr(0, root_length); }
  // Returns the path below the root, or the file's own name where there is no root.
  std::string name() const;
};

// Returns the hash that auditwheel or delvewheel has put into a library's name, if there is one.
std::string hash_in_name(const std::string& name);

// A host binary is one without CUDA code.
struct host_binary {
  location where;
  bool has_amd_code = false;
};

// Hears which file is being read, and what share of the outermost package is done. That share is
// negative outside a package. The path is empty once the work is over.
using progress_listener = std::function<void(std::string_view path, double share)>;

class walker {
 public:
  // The visitor gets each file with CUDA code, whose bytes last until it returns. It may throw.
  using visitor = std::function<void(const location& where, binary::built_file& file)>;

  // `unchecked` gets what may hold CUDA code and cannot be looked into.
  walker(visitor visit, std::vector<util::finding>& errors, std::vector<util::finding>& unchecked,
         progress_listener progress, package_limits limits = {})
      : visit_(std::move(visit)),
        errors_(errors),
        unchecked_(unchecked),
        limits_(limits),
        progress_(std::move(progress)) {}

  // These visit files and add errors. It is an error if they come upon no CUDA code at all.
  void read_path(const std::string& typed);
  void read_bytes(const std::string& path, std::string_view bytes);

  // A slow visitor calls this to show the progress, and to free the memory of these bytes.
  void done_with(std::string_view part, const std::string& path, const binary::built_file& file);

  const std::vector<host_binary>& host_binaries() const { return host_binaries_; }
  // Gives each file on disk that is a package, has CUDA code, or was given itself.
  const std::vector<file_on_disk>& weighed() const { return weighed_; }

 private:
  template <class Step>
  void attempt(const std::string& path, const Step& step);
  std::size_t outcomes() const { return visited_ + errors_.size(); }

  void read_mapped(const std::string& path, const os::mapped_file& file, int depth);
  void read_folder(const std::string& path);
  void read_file(const std::string& path, std::string_view bytes, int depth);
  void read_code(const std::string& path, std::string_view bytes);
  std::string why_no_code(std::size_t unchecked_before, std::size_t binaries_before,
                          const char* otherwise) const;
  void read_package(const std::string& path, std::string_view bytes, int depth);
  void read_member(package& from, const package::member& member, const std::string& path,
                   int depth);
  void check_member(const std::string& name, std::uint64_t size) const;
  void spend(std::uint64_t bytes, std::uint64_t members);

  visitor visit_;
  std::size_t visited_ = 0;
  std::vector<util::finding>& errors_;
  std::vector<util::finding>& unchecked_;
  package_limits limits_;
  progress_listener progress_;
  file_on_disk on_disk_;
  std::size_t folder_length_ = 0;
  // The present member is all that a compressed file holds.
  bool is_whole_stream_ = false;
  std::vector<host_binary> host_binaries_;
  std::vector<file_on_disk> weighed_;
  // These are the bytes of the latest file that was mapped.
  std::string_view mapped_;
  // The rest is about the present package on disk.
  const package* outermost_ = nullptr;
  std::uint64_t bytes_allowed_ = 0;
  std::uint64_t bytes_spent_ = 0;
  std::uint64_t members_spent_ = 0;
};

}  // namespace smfit::packages
