// Finds the members of a static archive. This needs no library, as VERIFY reads archives in every
// build.
#pragma once

#include <string_view>
#include <vector>

namespace smfit::binary {

struct archive_member {
  std::string_view name;
  std::string_view bytes;
  // Whether the index says that it defines a symbol, so that it must be an object.
  bool is_indexed = false;
};

// A Debian package has the format of a static archive.
bool is_debian_package(std::string_view bytes);

// Thin archives and Windows' libraries count as static archives too.
bool is_static_archive(std::string_view bytes);

// Returns the members in order, without the archive's own tables. Throws `unreadable`, also for a
// thin archive.
std::vector<archive_member> archive_members(std::string_view bytes);

}  // namespace smfit::binary
