#include "nvcc/architectures.hpp"

#include "util/error.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::nvcc {
namespace {

constexpr std::string_view list_marks = ",[]\"\\ ";

struct arch_flags {
  // Of several -arch, nvcc takes the last.
  std::optional<std::string> arch;
  word_list codes;
  word_list gencodes;
  bool lto = false;
  // With -ptx or -cubin, nvcc writes only that kind.
  std::optional<image_kind> only;
};

arch_flags arch_flags_in(const word_list& words) {
  arch_flags flags;
  for_each_option(words, [&](std::size_t& at) {
    if (const auto arch = take_value(words, at, {"-arch", "--gpu-architecture"})) {
      flags.arch = arch;
    } else if (const auto codes = take_value(words, at, {"-code", "--gpu-code"})) {
      flags.codes.push_back(*codes);
    } else if (const auto pair = take_value(words, at, {"-gencode", "--generate-code"})) {
      flags.gencodes.push_back(*pair);
    } else if (is_any(words[at], {"-dlto", "--dlink-time-opt", "-lto", "--lto"})) {
      flags.lto = true;
    } else if (is_any(words[at], {"-ptx", "--ptx"})) {
      flags.only = image_kind::ptx;
    } else if (is_any(words[at], {"-cubin", "--cubin"})) {
      flags.only = image_kind::cubin;
    }
  });
  return flags;
}

// Reads a name such as sm_90a, compute_80 or lto_80.
image image_named(const std::string& name) {
  const bool lto = starts_with(name, "lto_");
  const parsed_images parsed = parse_images(lto ? "sm_" + name.substr(4) : name);
  if (parsed.images.size() != 1 || name.find('_') == std::string::npos) {
    throw util::error(util::in_quotes(name) + " is not one of nvcc's architectures");
  }
  return lto ? image{image_kind::lto, parsed.images[0].arch} : parsed.images[0];
}

void add_codes(std::vector<image>& images, const std::string& arch, const std::string& codes) {
  const image source = image_named(arch);
  if (source.kind != image_kind::ptx) {
    throw util::error("beside a code, nvcc takes compute_<N> and not " + util::in_quotes(arch));
  }
  for (const std::string& name : util::split_at(codes, list_marks)) {
    images.push_back(image_named(name));
    images.back().source = source.arch;
  }
}

void add_gencode(std::vector<image>& images, const std::string& value) {
  std::string arch;
  std::string codes;
  std::string* field = nullptr;
  for (const std::string& part : util::split_at(value, std::string(list_marks) + '=')) {
    if (part == "arch" || part == "code") {
      field = part == "arch" ? &arch : &codes;
    } else if (field != nullptr) {
      *field += (field->empty() ? "" : ",") + part;
    }
  }
  if (arch.empty() || codes.empty()) {
    throw util::error("-gencode " + util::in_quotes(value) + " needs an arch and a code");
  }
  add_codes(images, arch, codes);
}

// Returns the images of an -arch that has no -code.
std::vector<image> shorthand(const std::string& name) {
  const image named = image_named(name);
  return named.kind == image_kind::lto ? std::vector{named} : parse_images("-arch=" + name).images;
}

// -dlto puts LTO code in place of the cubins, for each pass.
std::vector<image> with_lto(const std::vector<image>& images) {
  std::vector<image> changed;
  for (const image& code : images) {
    changed.push_back({image_kind::lto, code.source});
    if (code.kind == image_kind::ptx) {
      changed.push_back(code);
    }
  }
  return changed;
}

std::vector<image> of_kind(const std::vector<image>& images, image_kind kind) {
  std::vector<image> kept;
  for (const image& code : images) {
    if (kind == image_kind::ptx) {
      kept.push_back({kind, code.source});
    } else if (code.kind == kind) {
      kept.push_back(code);
    }
  }
  return kept;
}

}  // namespace

std::vector<image> images_of(const word_list& arguments, const image_source& ask_compiler) {
  const arch_flags flags = arch_flags_in(arguments);
  std::vector<image> images;
  if (!flags.codes.empty()) {
    if (!flags.arch) {
      throw util::error("-code needs -arch");
    }
    add_codes(images, *flags.arch, util::join(flags.codes, ","));
  } else if (flags.arch) {
    const std::string& name = *flags.arch;
    images = is_any(name, {"all", "all-major", "native"}) ? ask_compiler(name) : shorthand(name);
  } else if (flags.gencodes.empty()) {
    images = ask_compiler("");
  }
  if (flags.lto && flags.codes.empty()) {
    images = with_lto(images);
  }
  for (const std::string& value : flags.gencodes) {
    add_gencode(images, value);
  }
  return util::sorted(flags.only ? of_kind(images, *flags.only) : images);
}

os::process dry_run_for(const invocation& run, const std::string& word) {
  word_list command{run.command.front(), "-c", "smfit.cu"};
  if (!word.empty()) {
    command.push_back("-arch=" + word);
  }
  // Even a dry run starts the host compiler.
  if (const auto host = last_value(run.command, {"-ccbin", "--compiler-bindir"})) {
    command.push_back("-ccbin=" + *host);
  }
  return dry_run_of({command, "", {"NVCC_PREPEND_FLAGS=", "NVCC_APPEND_FLAGS="}});
}

std::string flag_for_pass(architecture pass) {
  const std::string name = "compute_" + name_of(pass);
  return "-gencode=arch=" + name + ",code=" + name;
}

}  // namespace smfit::nvcc
