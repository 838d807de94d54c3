#include "formats/binary/embedded.hpp"

#include <algorithm>
#include <map>

#include "formats/binary/bytes.hpp"
#include "formats/binary/cubin.hpp"
#include "formats/ptx/text.hpp"
#include "util/parallel.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::binary {
namespace {

constexpr std::string_view target_mark = ".target";

// Tests for two bytes of a fatbin's magic, of ELF's, or of PTX's ".target". With no branch, the
// loop below becomes vector code.
unsigned char may_start_code(unsigned char first, unsigned char second) {
  return static_cast<unsigned char>(
      (static_cast<int>(first == 0x50) & static_cast<int>(second == 0xED)) |
      (static_cast<int>(first == 0x7F) & static_cast<int>(second == 'E')) |
      (static_cast<int>(first == '.') & static_cast<int>(second == 't')));
}

std::size_t next_candidate(std::string_view bytes, std::size_t at) {
  constexpr std::size_t block = 128;
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  for (; at + block < bytes.size(); at += block) {
    unsigned char any = 0;
    for (std::size_t index = 0; index < block; ++index) {
      any |= may_start_code(data[at + index], data[at + index + 1]);
    }
    if (any != 0) {
      break;
    }
  }
  for (; at + 1 < bytes.size(); ++at) {
    if (may_start_code(data[at], data[at + 1]) != 0) {
      return at;
    }
  }
  return std::string_view::npos;
}

cuda_module module_of_image(std::string_view bytes, image code) {
  stored_image stored;
  stored.code = code;
  stored.payload = bytes;
  stored.packed_size = stored.unpacked_size = bytes.size();
  cuda_module module;
  module.bytes = bytes;
  module.images = {stored};
  return module;
}

// A program that only writes or recognizes fatbins has their magic too, without an entry after it.
std::optional<cuda_module> fatbin_at(std::string_view bytes) {
  constexpr std::size_t entry_version_at = 18;
  if (!starts_with(bytes, fatbin_magic) || bytes.size() < entry_version_at + 2 ||
      bytes.substr(4, 4) != std::string_view("\x01\0\x10\0", 4) ||
      bytes.substr(entry_version_at, 2) != "\x01\x01") {
    return std::nullopt;
  }
  cuda_module module;
  static_cast<fatbin&>(module) = read_fatbins(first_fatbin(bytes)).front();
  return module;
}

std::optional<cuda_module> cubin_at(std::string_view bytes) {
  if (!starts_with(bytes, "\177ELF\2\1") || bytes.size() < sizeof(Elf64_Ehdr)) {
    return std::nullopt;
  }
  const auto header = load<Elf64_Ehdr>(bytes, 0, "");
  if (header.e_machine != EM_CUDA || header.e_shoff == 0) {
    return std::nullopt;
  }
  const elf_file rest(bytes);
  std::uint64_t size =
      std::max(header.e_shoff + (rest.sections().size() * sizeof(Elf64_Shdr)),
               header.e_phoff + (std::uint64_t{header.e_phnum} * header.e_phentsize));
  for (const elf_section& section : rest.sections()) {
    if (section.sh_type == SHT_PROGBITS || section.sh_type == SHT_SYMTAB ||
        section.sh_type == SHT_STRTAB) {
      size = std::max(size, section.sh_offset + section.sh_size);
    }
  }
  return module_of_cubin(elf_file(slice(bytes, 0, size, "a cubin")));
}

// Returns the string around a ".target". It is empty unless a ".version" stands just before.
std::string_view ptx_around(std::string_view bytes, std::size_t target) {
  constexpr std::size_t reach = 256;
  const std::size_t first = target - std::min(target, reach);
  const std::string_view before = bytes.substr(first, target - first);
  const std::size_t version = before.rfind(".version");
  if (version == std::string_view::npos || before.find('\0', version) != std::string_view::npos) {
    return {};
  }
  std::size_t end = target;
  // Some languages put one string straight after another.
  while (end < bytes.size() && bytes[end] != '\0' &&
         !(bytes[end] == '.' && starts_with(bytes.substr(end), ".version"))) {
    ++end;
  }
  return bytes.substr(first + version, end - first - version);
}

void scan(std::vector<cuda_module>& modules, std::string_view bytes, ptx_strings strings) {
  for (std::size_t at = 0; (at = next_candidate(bytes, at)) != std::string_view::npos;) {
    const std::string_view rest = bytes.substr(at);
    std::optional<cuda_module> module =
        rest[0] == fatbin_magic[0] ? fatbin_at(rest) : cubin_at(rest);
    std::string_view taken = module ? module->bytes : rest.substr(0, 1);
    if (strings == ptx_strings::count && starts_with(rest, target_mark)) {
      if (const std::string_view text = ptx_around(bytes, at); !text.empty()) {
        taken = text;
        // Without a kernel it is a header that the program completes.
        module = util::contains(text, ".entry") ? module_of_ptx(text) : std::nullopt;
      }
    }
    if (module) {
      module->role = module_role::whole;
      module->is_embedded = true;
      modules.push_back(std::move(*module));
    }
    at = static_cast<std::size_t>(&taken.front() - bytes.data()) + taken.size();
  }
}

}  // namespace

cuda_module module_of_cubin(const elf_file& cubin) {
  const Elf64_Ehdr& header = cubin.header();
  slice(cubin.bytes(), header.e_phoff, std::uint64_t{header.e_phnum} * header.e_phentsize,
        "the segment table");
  cuda_module module =
      module_of_image(cubin.bytes(), {image_kind::cubin, cubin_architecture(cubin)});
  module.role = header.e_type == ET_REL ? module_role::relocatable : module_role::whole;
  return module;
}

std::optional<cuda_module> module_of_ptx(std::string_view text) {
  const std::optional<ptx::header> header = ptx::header_of(text);
  if (!header) {
    return std::nullopt;
  }
  cuda_module module = module_of_image(text, {image_kind::ptx, header->target});
  module.images.front().format = header->isa;
  return module;
}

void add_embedded(std::vector<cuda_module>& modules, std::string_view bytes, ptx_strings strings) {
  std::map<std::size_t, std::size_t> taken{{bytes.size(), 0}};
  for (const cuda_module& module : modules) {
    taken[static_cast<std::size_t>(module.bytes.data() - bytes.data())] = module.bytes.size();
  }
  std::size_t at = 0;
  try {
    for (const auto& [start, size] : taken) {
      scan(modules, bytes.substr(at, start - std::min(start, at)), strings);
      at = std::max(at, start + size);
    }
  } catch (const unreadable& problem) {
    throw unchecked(std::string("GPU code in its data cannot be read: ") + problem.what());
  }
}

void join_variants(built_file& file, const unpacker& images) {
  struct variants {
    // These are the places of the specializations, and how many of them have each list of images.
    std::vector<std::size_t> places;
    std::map<std::vector<image>, std::size_t> counts;
  };
  std::vector<std::vector<std::string>> kernels_of(file.modules.size());
  const auto is_embedded = [](const cuda_module& module) { return module.is_embedded; };
  if (util::none_of(file.modules, is_embedded)) {
    return;
  }
  util::in_parallel(kernels_of.size(), unpacking_threads(), [&](std::size_t index) {
    const cuda_module& module = file.modules[index];
    const stored_image* stored = module.is_embedded ? unpacker::cheapest(module) : nullptr;
    if (stored != nullptr && unpacker::can_open_alone(*stored)) {
      kernels_of[index] = images.symbols(*stored).kernels;
    }
  });
  std::map<std::vector<std::string>, variants> by_kernels;
  std::vector<cuda_module> joined;
  std::vector<std::size_t> places;
  for (cuda_module& module : file.modules) {
    const std::vector<std::string>& kernels = kernels_of[places.size()];
    std::size_t& place = places.emplace_back(joined.size());
    if (!kernels.empty()) {
      variants& alike = by_kernels[kernels];
      const std::size_t turn = alike.counts[module.codes()]++;
      place = turn < alike.places.size() ? alike.places[turn] : alike.places.emplace_back(place);
    }
    if (place == joined.size()) {
      joined.push_back(std::move(module));
    } else {
      cuda_module& first = joined[place];
      util::append(first.images, module.images);
      first.unknown_entries += module.unknown_entries;
    }
  }
  for (cuda_module& module : joined) {
    if (module.linked_into) {
      module.linked_into = places[*module.linked_into];
    }
  }
  file.modules = std::move(joined);
}

}  // namespace smfit::binary
