#include "formats/binary/cubin.hpp"

#include <algorithm>

#include "formats/binary/bytes.hpp"
#include "formats/ptx/text.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::binary {
namespace {

// Up to ABI version 7 the flags hold the architecture in their first byte, and then in the second.
constexpr unsigned char last_old_abi = 7;
constexpr std::uint32_t old_flag_a = 0x800;
constexpr std::uint32_t new_flag_a = 0x8;
constexpr unsigned char symbol_is_kernel = 0x10;
constexpr unsigned symbol_type_cuda_object = 13;

// nvcc adds the first to tile code that has no kernel, and the second to all tile code.
constexpr const char* tile_placeholder = "__$dummy_kernel";
constexpr const char* tile_launch_data = "___NV_TILE_LAUNCH_META_DATA___";

// From CUDA 13 on, `a` is an attribute in .nv.compat: a format byte, a name byte and a value.
bool has_attribute_a(const elf_file& cubin) {
  constexpr char format_sized = 4;
  constexpr char accelerator_target = 9;
  const elf_section* section = cubin.find(".nv.compat");
  const std::string_view list = section != nullptr ? cubin.contents(*section) : "";
  for (std::size_t at = 0; at + 4 <= list.size(); at += 4) {
    if (list[at + 1] == accelerator_target) {
      return list[at + 2] != 0;
    }
    at += list[at] == format_sized ? load<std::uint16_t>(list, at + 2, "an attribute") : 0;
  }
  return false;
}

// Only the recorded command line tells `f`, which changes nothing for the driver.
bool was_built_for_family(const elf_file& cubin, std::uint32_t number) {
  const elf_section* section = cubin.find(".note.nv.tkinfo");
  return section != nullptr && cubin.contents(*section).find("-arch sm_" + std::to_string(number) +
                                                             "f") != std::string_view::npos;
}

}  // namespace

architecture cubin_architecture(const elf_file& cubin) {
  const std::uint32_t flags = cubin.header().e_flags;
  const bool old = cubin.header().e_ident[EI_ABIVERSION] <= last_old_abi;
  const std::uint32_t number = (old ? flags : flags >> 8) & 0xFF;
  if (number < 10) {
    fail_as_damaged("the cubin is for architecture " + std::to_string(number));
  }
  architecture arch{capability::from_number(static_cast<int>(number))};
  if ((flags & (old ? old_flag_a : new_flag_a)) != 0 || has_attribute_a(cubin)) {
    arch.suffix = arch_suffix::a;
  } else if (was_built_for_family(cubin, number)) {
    arch.suffix = arch_suffix::f;
  }
  return arch;
}

std::optional<util::version> cubin_toolkit(const elf_file& cubin) {
  if (cubin.header().e_ident[EI_ABIVERSION] <= last_old_abi) {
    const auto number = static_cast<int>(cubin.header().e_version & 0xFF);
    return number >= 10 ? std::optional(util::version{number / 10, number % 10}) : std::nullopt;
  }
  // Each tool that worked on it leaves a line such as "Cuda compilation tools, release 12.9".
  constexpr std::string_view label = ", release ";
  const elf_section* section = cubin.find(".note.nv.tkinfo");
  const std::string_view text = section != nullptr ? cubin.contents(*section) : "";
  std::optional<util::version> newest;
  for (std::size_t at = 0; (at = text.find(label, at)) != std::string_view::npos;) {
    at += label.size();
    const util::version release = util::version::at_start_of(text.substr(at));
    newest = release.major > 0 ? std::max(newest.value_or(release), release) : newest;
  }
  return newest;
}

// The newer ABI has it in a note, after the note's name and a version.
std::optional<capability> cubin_source(const elf_file& cubin) {
  constexpr std::size_t place_in_note = 26;
  unsigned number = 0;
  if (cubin.header().e_ident[EI_ABIVERSION] <= last_old_abi) {
    number = cubin.header().e_flags >> 16 & 0xFF;
  }
  for (const char* name : {".note.nv.cuver", ".note.nv.cuinfo"}) {
    if (const elf_section* note = cubin.find(name)) {
      number = load<std::uint16_t>(cubin.contents(*note), place_in_note, "a note");
    }
  }
  return number > 0 ? std::optional(capability::from_number(static_cast<int>(number)))
                    : std::nullopt;
}

image_symbols cubin_symbols(const elf_file& cubin) {
  image_symbols symbols;
  // Names can share their bytes, so without a bound a small file could fill the memory.
  std::size_t room = cubin.bytes().size();
  for (const elf_symbol& symbol : cubin.symbols()) {
    if (symbol.st_shndx == SHN_UNDEF || std::strcmp(symbol.name_start, tile_placeholder) == 0 ||
        std::strcmp(symbol.name_start, tile_launch_data) == 0) {
      continue;
    }
    if (symbol.type() == STT_FUNC && (symbol.st_other & symbol_is_kernel) != 0) {
      const std::string_view name = symbol.name();
      if (name.size() > room) {
        fail_as_damaged("the names of a cubin's kernels overlap");
      }
      room -= name.size();
      symbols.kernels.emplace_back(name);
    }
    // ptxas puts symbols such as .nv.reservedSmem.offset0 into every cubin.
    const bool is_code_or_data = symbol.type() == STT_FUNC || symbol.type() == STT_OBJECT ||
                                 symbol.type() == symbol_type_cuda_object;
    if (is_code_or_data && symbol.st_size > 0 && *symbol.name_start != '.') {
      symbols.defines_anything = true;
    }
  }
  symbols.defines_anything = symbols.defines_anything || !symbols.kernels.empty();
  symbols.kernels = util::sorted(std::move(symbols.kernels));
  return symbols;
}

image_symbols ptx_symbols(std::string_view text) {
  if (ptx::take_word(text) != ".version") {
    fail_as_damaged("a PTX image does not start as PTX does");
  }
  image_symbols symbols;
  for (std::string_view before; !text.empty();) {
    const std::string_view word = ptx::take_word(text);
    if (before != ".extern") {
      if (word == ".entry") {
        symbols.kernels.emplace_back(ptx::take_word(text));
      }
      symbols.defines_anything = symbols.defines_anything || word == ".entry" || word == ".func" ||
                                 word == ".global" || word == ".const";
    }
    before = word;
    // Only the kernels are still of interest, so the lines up to the next one are passed over.
    if (word == ".entry") {
      const std::string_view body = text.substr(0, text.find(".entry"));
      const bool has_comment = util::contains(body, "/*");
      text.remove_prefix(has_comment ? 0 : body.rfind('\n') + 1);
    }
  }
  symbols.kernels = util::sorted(std::move(symbols.kernels));
  return symbols;
}

image_symbols tile_ir_symbols(std::string_view bytes) {
  if (!starts_with(bytes, "\x7FTileIR")) {
    fail_as_damaged("a Tile IR image does not start as Tile IR does");
  }
  return {{}, !util::contains(bytes, tile_placeholder)};
}

}  // namespace smfit::binary
