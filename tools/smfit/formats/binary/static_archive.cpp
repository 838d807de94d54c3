#include "formats/binary/static_archive.hpp"

#include <charconv>

#include "formats/binary/bytes.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::binary {
namespace {

constexpr std::string_view archive_magic = "!<arch>\n";

struct ar_hdr {
  char ar_name[16];
  char unused[32];
  char ar_size[10];
  char ar_fmag[2];
};

constexpr std::string_view thin_magic = "!<thin>\n";
constexpr std::size_t longest_member_name = 4096;

std::uint64_t decimal(std::string_view field) {
  std::uint64_t value = 0;
  if (std::from_chars(field.data(), field.data() + field.size(), value).ec != std::errc()) {
    fail_as_damaged("a member's header lacks a number");
  }
  return value;
}

std::string_view up_to(std::string_view text, char end) {
  text = text.substr(0, longest_member_name);
  return text.substr(0, text.find(end));
}

// Returns the offsets at which the index says that members start, sorted. Its numbers are
// big-endian.
std::vector<std::uint64_t> indexed_offsets(std::string_view index, std::size_t width) {
  const auto number = [&](std::uint64_t place) -> std::uint64_t {
    return width == 4 ? __builtin_bswap32(load<std::uint32_t>(index, 4 * place, "the index"))
                      : __builtin_bswap64(load<std::uint64_t>(index, 8 * place, "the index"));
  };
  std::vector<std::uint64_t> offsets;
  for (std::uint64_t place = 1, count = number(0); place <= count; ++place) {
    if (offsets.empty() || offsets.back() != number(place)) {
      offsets.push_back(number(place));
    }
  }
  return util::sorted(std::move(offsets));
}

}  // namespace

bool is_debian_package(std::string_view bytes) {
  return starts_with(bytes, "!<arch>\ndebian-binary");
}

bool is_static_archive(std::string_view bytes) {
  return (starts_with(bytes, archive_magic) && !is_debian_package(bytes)) ||
         starts_with(bytes, thin_magic);
}

std::vector<archive_member> archive_members(std::string_view bytes) {
  if (starts_with(bytes, thin_magic)) {
    throw unreadable("a thin archive only names its members. Inspect those files");
  }
  std::vector<archive_member> members;
  std::string_view long_names;
  std::vector<std::uint64_t> indexed;
  std::size_t indexed_found = 0;
  for (std::uint64_t at = archive_magic.size(); at < bytes.size();) {
    const std::string_view header = slice(bytes, at, sizeof(ar_hdr), "a member's header");
    if (header.substr(offsetof(ar_hdr, ar_fmag)) != "`\n") {
      fail_as_damaged("a member's header is missing at byte " + std::to_string(at));
    }
    const std::uint64_t size =
        decimal(header.substr(offsetof(ar_hdr, ar_size), sizeof(ar_hdr::ar_size)));
    std::string_view contents = slice(bytes, at + header.size(), size, "a member");
    const bool is_first = at == archive_magic.size();
    const bool is_indexed = std::binary_search(indexed.begin(), indexed.end(), at);
    indexed_found += is_indexed ? 1 : 0;
    at += header.size() + size + size % 2;

    std::string_view name = header.substr(0, sizeof(ar_hdr::ar_name));
    name = name.substr(0, name.find_last_not_of(' ') + 1);
    if (name == "/" || name == "/SYM64/") {
      // Microsoft's libraries repeat the index in another form.
      indexed = is_first ? indexed_offsets(contents, name == "/" ? 4 : 8) : indexed;
    } else if (name == "//") {
      long_names = contents;
    } else if (!starts_with(name, "/<")) {
      if (starts_with(name, "#1/")) {  // BSD puts a long name before the contents.
        name = slice(contents, 0, decimal(name.substr(3)), "a member's name");
        contents.remove_prefix(name.size());
        name = up_to(name, '\0');
      } else if (starts_with(name, "/")) {
        const std::uint64_t start = decimal(name.substr(1));
        name = up_to(slice(long_names, start, long_names.size() - start, "a member's name"), '\n');
        name = up_to(name, '\0');
      }
      members.push_back({name.substr(0, name.find_last_not_of('/') + 1), contents, is_indexed});
    }
  }
  if (indexed_found != indexed.size()) {
    throw unreadable("cut short or damaged: a member that the index names is missing");
  }
  return members;
}

}  // namespace smfit::binary
