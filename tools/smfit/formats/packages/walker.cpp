#include "formats/packages/walker.hpp"

#include <algorithm>
#include <clocale>
#include <deque>
#include <filesystem>
#include <memory>
#include <set>
#include <tuple>
#include <utility>

#include "formats/binary/bytes.hpp"
#include "formats/binary/foreign.hpp"
#include "formats/ptx/text.hpp"
#include "util/files.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::packages {
namespace {

using binary::unreadable;

// A smaller member is read from memory, and a larger one goes through a temporary file.
constexpr std::size_t largest_in_memory = std::size_t{4} << 20;
constexpr std::size_t copy_block = std::size_t{256} << 10;

std::string inside(const std::string& container, std::string_view name) {
  name.remove_prefix(starts_with(name, "./") ? 2 : 0);
  const bool separate = !name.empty() && !container.empty() && container.back() != '/';
  return container + (separate ? "/" : "") + std::string(name);
}

const char* kind_without_code(std::string_view bytes) {
  if (bytes.empty()) {
    return "the file is empty";
  }
  if (binary::is_built_file(bytes) || is_package(bytes)) {
    return "it holds no CUDA code";
  }
  return "not a Linux binary, Windows binary, static archive, fatbin, cubin, PTX or package";
}

// Throws unless the file can be passed over.
void check_foreign(std::string_view path, std::string_view start) {
  check_foreign_container(path, start);
  if (binary::is_named_as_binary(path)) {
    binary::check_foreign_binary(path, start);
  }
}

}  // namespace

template <class Step>
void walker::attempt(const std::string& path, const Step& step) {
  try {
    step();
  } catch (const binary::unchecked& problem) {
    unchecked_.push_back({path, problem.what()});
  } catch (const unreadable& problem) {
    errors_.push_back({path, problem.what()});
  }
}

std::string walker::why_no_code(std::size_t unchecked_before, std::size_t binaries_before,
                                const char* otherwise) const {
  if (unchecked_.size() > unchecked_before) {
    return "no CUDA code was found in what could be checked";
  }
  const bool is_for_amd =
      std::any_of(host_binaries_.begin() + static_cast<std::ptrdiff_t>(binaries_before),
                  host_binaries_.end(), [](const host_binary& file) { return file.has_amd_code; });
  return is_for_amd ? "it holds AMD code, which smfit does not judge, and no CUDA code" : otherwise;
}

std::string location::name() const {
  return path.substr(root_length == 0
                         ? path.rfind('/') + 1
                         : std::min(path.size(), path.find_first_not_of('/', root_length)));
}

std::string hash_in_name(const std::string& name) {
  const std::size_t dot = name.find('.', name.rfind('/') + 1);
  const std::string stem = name.substr(0, dot);
  const std::size_t dash = stem.find_last_not_of("0123456789abcdef");
  if (dot == std::string::npos || dash == std::string::npos || stem[dash] != '-') {
    return {};
  }
  const std::string hash = stem.substr(dash + 1);
  return hash.size() == 8 || (hash.size() == 32 && name.substr(dot) == ".dll") ? hash : "";
}

void walker::read_path(const std::string& typed) {
  const std::string path = std::filesystem::u8path(typed).generic_u8string();
  // libarchive gives a member's name in the locale's encoding.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  folder_length_ = 0;
  attempt(path, [&] {
    if (!util::is_folder(path)) {
      const os::mapped_file file(path);
      mapped_ = file.bytes();
      read_bytes(path, file.bytes());
      mapped_ = {};
      return;
    }
    const std::size_t before = outcomes();
    const std::size_t unchecked_before = unchecked_.size();
    const std::size_t binaries_before = host_binaries_.size();
    folder_length_ = std::max<std::size_t>(path.find_last_not_of('/') + 1, 1);
    read_folder(path);
    if (outcomes() == before) {
      throw unreadable(
          why_no_code(unchecked_before, binaries_before, "no file in this folder holds CUDA code"));
    }
  });
  progress_("", -1);
}

void walker::read_bytes(const std::string& path, std::string_view bytes) {
  attempt(path, [&] {
    const std::size_t before = outcomes();
    const std::size_t unchecked_before = unchecked_.size();
    const std::size_t binaries_before = host_binaries_.size();
    attempt(path, [&] { read_file(path, bytes, 0); });
    if (outcomes() == before) {
      throw unreadable(why_no_code(unchecked_before, binaries_before, kind_without_code(bytes)));
    }
  });
}

void walker::read_mapped(const std::string& path, const os::mapped_file& file, int depth) {
  // `mapped_` is cleared on every way out, since other memory may take the place of the mapping.
  const std::unique_ptr<std::string_view, void (*)(std::string_view*)> clear(
      &(mapped_ = file.bytes()), [](std::string_view* bytes) { *bytes = {}; });
  read_file(path, file.bytes(), depth);
}

void walker::done_with(std::string_view part, const std::string& path,
                       const binary::built_file& file) {
  const auto offset = static_cast<double>(part.data() - file.bytes.data());
  progress_(path, path == on_disk_.path ? offset / static_cast<double>(file.bytes.size())
                                        : outermost_->share_read());
  if (file.bytes.data() == mapped_.data()) {
    os::release_pages(part);
  }
}

// Links come last, so that libx.so, libx.so.1 and libx.so.1.2 are one file under its own name.
void walker::read_folder(const std::string& path) {
  std::set<os::file_id> seen;
  std::vector<std::string> pending{path + (path.back() == '/' ? "" : "/")};
  std::deque<std::string> links;
  const auto read_one = [&](const std::string& name, bool is_link) {
    const std::optional<os::file_id> id = os::id_of(name);
    const std::filesystem::path place = std::filesystem::u8path(name);
    const bool is_new = id && seen.insert(*id).second;
    std::error_code failure;
    if (!id && is_link && binary::is_named_as_binary(name)) {
      throw binary::unchecked("it is a link to a file that is not there");
    }
    if (is_new && util::is_folder(name)) {
      std::vector<std::string> names;
      for (const auto& entry : std::filesystem::directory_iterator(place, failure)) {
        names.push_back(inside(name, entry.path().filename().u8string()));
      }
      std::sort(names.rbegin(), names.rend());
      util::append(pending, names);
    } else if ((is_new || !is_link) && std::filesystem::is_regular_file(place, failure)) {
      progress_(name, -1);
      read_mapped(name, os::mapped_file(name), 0);
    }
    if (failure) {
      throw unreadable("cannot be opened: " + failure.message());
    }
  };
  while (!pending.empty() || !links.empty()) {
    const bool is_link = pending.empty();
    const std::string next = is_link ? links.front() : pending.back();
    is_link ? links.pop_front() : pending.pop_back();
    std::error_code ignored;
    if (!is_link && std::filesystem::is_symlink(std::filesystem::u8path(next), ignored)) {
      links.push_back(next);
    } else {
      attempt(next, [&] { read_one(next, is_link); });
    }
  }
}

void walker::read_code(const std::string& path, std::string_view bytes) {
  binary::built_file file = binary::read_built_file(bytes);
  const bool is_member = path != on_disk_.path;
  const location where{path, is_member ? on_disk_.path.size() : folder_length_, is_member};
  for (const std::string& cause : file.damaged_members) {
    errors_.push_back({path, cause});
  }
  for (const std::string& cause : file.unchecked_members) {
    unchecked_.push_back({path, cause});
  }
  if (!file.modules.empty()) {
    visit_(where, file);
    ++visited_;
  } else if (binary::is_built_file(bytes)) {
    host_binaries_.push_back({where, file.has_amd_code});
  }
}

void walker::read_file(const std::string& path, std::string_view bytes, int depth) {
  const bool is_packed = !binary::is_built_file(bytes) && is_package(bytes);
  if (depth == 0) {
    on_disk_ = {path, bytes.size()};
    if (is_packed || folder_length_ == 0) {
      weighed_.push_back(on_disk_);
    }
  }
  if (!is_packed) {
    if (!binary::is_built_file(bytes) && !ptx::header_of(bytes)) {
      // The contents of a single compressed file have the path of that file.
      const std::size_t end = depth > 0 && is_whole_stream_ ? path.rfind('.') : path.size();
      check_foreign(path.substr(0, end), bytes.substr(0, telling_bytes));
    }
    const std::size_t before = visited_;
    read_code(path, bytes);
    if (depth == 0 && folder_length_ > 0 && visited_ > before) {
      weighed_.push_back(on_disk_);
    }
  } else if (depth > 0) {
    read_package(path, bytes, depth + 1);
  } else {
    bytes_allowed_ =
        std::clamp(bytes.size() * limits_.ratio, limits_.bytes_at_any_ratio, limits_.total_bytes);
    bytes_spent_ = members_spent_ = 0;
    try {
      read_package(path, bytes, 1);
    } catch (const past_limit& problem) {
      throw unreadable(problem.what());
    }
  }
}

void walker::check_member(const std::string& name, std::uint64_t size) const {
  if (size > limits_.member_bytes) {
    throw past_limit((name.empty() ? "it" : util::in_quotes(name)) +
                     " unpacks to more than the limit of " + util::byte_size(limits_.member_bytes) +
                     " for one file");
  }
}

void walker::spend(std::uint64_t bytes, std::uint64_t members) {
  bytes_spent_ += bytes;
  members_spent_ += members;
  if (bytes_spent_ > bytes_allowed_) {
    throw past_limit("it unpacks to more than the limit of " + util::byte_size(bytes_allowed_) +
                     " for a package of its size");
  }
  if (members_spent_ > limits_.members) {
    throw past_limit("it has more than the limit of " + util::counted(limits_.members, "member"));
  }
}

void walker::read_package(const std::string& path, std::string_view bytes, int depth) {
  if (depth > limits_.depth) {
    throw past_limit("its packages are nested deeper than the limit of " +
                     std::to_string(limits_.depth));
  }
  const auto admit = [this](const package::member& member) {
    check_member(member.name, member.size.value_or(0));
    spend(member.size.value_or(0), 1);
  };
  // A zip lists its sizes, so one past a limit is refused before anything is unpacked.
  if (is_zip(bytes)) {
    const auto before = std::pair(bytes_spent_, members_spent_);
    package listing(bytes, 0);
    try {
      while (const auto member = listing.next()) {
        admit(*member);
      }
    } catch (const unreadable&) {  // NOLINT(bugprone-empty-catch): the reading below reports it.
    }
    std::tie(bytes_spent_, members_spent_) = before;
  }
  // A member's header and padding take a few blocks at most.
  package from(bytes, bytes_allowed_ + limits_.members * 4 * telling_bytes);
  if (!tests_checksum_of(bytes)) {
    unchecked_.push_back({path, "this smfit was built without zlib, so it cannot test the CRC"});
  }
  outermost_ = depth == 1 ? &from : outermost_;
  while (const auto member = from.next()) {
    admit(*member);
    if (member->is_file) {
      const std::string name = inside(path, member->name);
      attempt(name, [&] { read_member(from, *member, name, depth); });
      if (!from.can_go_on()) {
        return;
      }
    }
  }
}

void walker::read_member(package& from, const package::member& member, const std::string& path,
                         int depth) {
  std::uint64_t size = 0;
  const auto read = [&](char* buffer, std::size_t capacity) {
    progress_(path, outermost_->share_read());
    const std::size_t got = from.read(buffer, capacity);
    size += got;
    if (member.size && size > *member.size) {
      binary::fail_as_damaged("it is larger than the package says");
    }
    check_member(member.name, size);
    spend(member.size ? 0 : got, 0);
    return got;
  };
  char first[telling_bytes];
  const std::string_view start(first, read(first, sizeof first));
  is_whole_stream_ = member.name.empty();
  // The buffer has one byte more than the member, so that the read reaches the end, where the
  // checksum is tested.
  if (member.size && *member.size < largest_in_memory) {
    const std::unique_ptr<char[]> bytes(new char[*member.size + 1]);
    start.copy(bytes.get(), start.size());
    read(bytes.get() + size, *member.size + 1 - size);
    read_file(path, {bytes.get(), size}, depth);
    return;
  }
  const os::scratch_file file;
  const std::unique_ptr<char[]> block(new char[copy_block]);
  for (std::string_view part = start; !part.empty();) {
    file.write(part);
    part = {block.get(), read(block.get(), copy_block)};
  }
  read_mapped(path, file.map(), depth);
}

}  // namespace smfit::packages
