#include "formats/binary/foreign.hpp"

#include "formats/binary/bytes.hpp"
#include "smfit/detail/list_words.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::binary {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view llvm_bitcode = "BC\xC0\xDE";
// An import library's member starts so, and so does an object from MSVC's /GL.
constexpr std::string_view anonymous_coff = "\0\0\xFF\xFF"sv;

}  // namespace

bool has_ending(std::string_view name, std::initializer_list<std::string_view> endings) {
  const std::string lower = lower_case(name);
  return util::any_of(endings, [&](std::string_view ending) { return ends_with(lower, ending); });
}

bool is_named_as_binary(std::string_view path) {
  const std::string_view unversioned = path.substr(0, path.find_last_not_of("0123456789.") + 1);
  return has_ending(unversioned, {".so"}) ||
         has_ending(path, {".o", ".a", ".obj", ".lib", ".dll", ".pyd", ".exe", ".cubin", ".fatbin",
                           ".ptx"});
}

void check_foreign_binary(std::string_view path, std::string_view start) {
  if (start.empty()) {
    throw unreadable("the file is empty");
  }
  if (starts_with(start, "version https://git-lfs")) {
    throw unreadable("it is a pointer of Git LFS, and not the file. Fetch that with git lfs pull");
  }
  if (starts_with(start, "\0\0\0\0"sv)) {
    fail_as_damaged("it starts with zeros, and not as a binary does");
  }
  // These are Mach-O in its three forms, macOS's "._" files, WebAssembly and 32-bit COFF.
  for (const std::string_view magic :
       {"\xCF\xFA\xED\xFE"sv, "\xCE\xFA\xED\xFE"sv, "\xCA\xFE\xBA\xBE"sv, "\0\x05\x16\x07"sv,
        "\0asm"sv, "\x4C\x01"sv, llvm_bitcode, anonymous_coff}) {
    if (starts_with(start, magic)) {
      return;
    }
  }
  if (start.substr(0, 512).find('\0') != std::string_view::npos) {
    throw unchecked("it is a binary of a kind that smfit does not know");
  }
  // A library may be a linker script, or a link that a zip has turned into its target's name.
  if (has_ending(path, {".cubin", ".fatbin", ".dll", ".pyd"})) {
    throw unchecked("it is named as a binary, and is text");
  }
  if (has_ending(path, {".ptx"})) {
    throw unchecked("it is named as PTX, and does not start with .version and .target");
  }
}

void check_host_lto(std::string_view bytes) {
  if ((starts_with(bytes, llvm_bitcode) || starts_with(bytes, anonymous_coff) ||
       util::contains(bytes, "__gnu_lto_slim")) &&
      util::contains(bytes, "__cudaRegister")) {
    throw unchecked("its CUDA code is in the host compiler's LTO form. Inspect the linked file");
  }
}

}  // namespace smfit::binary
