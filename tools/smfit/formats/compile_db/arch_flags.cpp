#include "formats/compile_db/arch_flags.hpp"

#include "util/error.hpp"
#include "util/sorted.hpp"
#include "util/text.hpp"
#include "util/words.hpp"

namespace smfit::compile_db {
namespace {

constexpr std::string_view list_marks = ",[]\"\\ ";

// sm_90a, compute_80 or lto_80.
image image_named(const std::string& name) {
  const bool lto = name.rfind("lto_", 0) == 0;
  const parsed_images read = parse_images(lto ? "sm_" + name.substr(4) : name);
  if (read.images.size() != 1 || name.find('_') == std::string::npos) {
    throw util::error(util::in_quotes(name) + " is not one of nvcc's architectures");
  }
  return lto ? image{image_kind::lto, read.images[0].arch} : read.images[0];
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

// -arch with no -code.
std::vector<image> shorthand(const std::string& name) {
  const image named = image_named(name);
  if (named.kind == image_kind::lto) {
    return {named};
  }
  return parse_images("-arch=" + name).images;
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

std::vector<image> images_of(const arch_flags& flags,
                             const std::function<std::vector<image>(const std::string&)>& ask) {
  std::vector<image> images;
  if (!flags.codes.empty()) {
    if (!flags.arch) {
      throw util::error("-code needs -arch");
    }
    add_codes(images, *flags.arch, util::join(flags.codes, ","));
  } else if (flags.arch) {
    const std::string& name = *flags.arch;
    images = name == "all" || name == "all-major" || name == "native" ? ask(name) : shorthand(name);
  } else if (flags.gencodes.empty()) {
    images = ask("");
  }
  if (flags.lto && flags.codes.empty()) {
    images = with_lto(images);
  }
  for (const std::string& value : flags.gencodes) {
    add_gencode(images, value);
  }
  return util::sorted(flags.only ? of_kind(images, *flags.only) : images);
}

}  // namespace smfit::compile_db
