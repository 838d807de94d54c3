#include "check/judge.hpp"

#include <algorithm>

#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::check {
namespace {

// The cubin of a source file without device code takes 1 to 3 KiB, and its PTX some 60 bytes.
constexpr std::uint64_t largest_empty_image = 4096;
// Empty tile code still has a kernel of nvcc's own.
constexpr std::uint64_t largest_empty_tile_image = 32768;

launch launch_of(const image& loaded) {
  return {loaded.kind == image_kind::cubin ? verdict::cubin : verdict::jit, loaded};
}

launch launch_of(const std::vector<image>& codes, capability gpu) {
  if (const std::optional<image> loaded = loaded_image(codes, gpu)) {
    return launch_of(*loaded);
  }
  const auto may_load = [gpu](const image& code) { return runs_without_guarantee(code, gpu); };
  const bool perhaps = util::any_of(codes, may_load);
  return {perhaps ? verdict::not_guaranteed : verdict::none, std::nullopt};
}

}  // namespace

judge::judge(const built_file& file, const unpacker& images)
    : modules_(file.modules),
      images_(images),
      has_members_(modules_.size()),
      empty_(modules_.size()) {
  codes_.reserve(modules_.size());
  link_.reserve(modules_.size());
  for (const cuda_module& module : modules_) {
    // A program hands such LTO code to nvJitLink, which compiles it as it does PTX.
    for (image& code : codes_.emplace_back(module.codes())) {
      code.kind = module.is_embedded && code.kind == image_kind::lto ? image_kind::ptx : code.kind;
    }
    codes_.back() = util::sorted(std::move(codes_.back()));
    link_.push_back(module.linked_into);
  }
  find_links_by_kernels();
  for (const std::optional<std::size_t>& link : link_) {
    if (link) {
      has_members_[*link] = true;
    }
  }
}

// Where the file does not say which of several device links took a module, its kernels do.
void judge::find_links_by_kernels() {
  std::vector<std::size_t> links;
  std::vector<std::size_t> unplaced;
  for (std::size_t index = 0; index < modules_.size(); ++index) {
    if (modules_[index].role == binary::module_role::linked) {
      links.push_back(index);
    } else if (modules_[index].in_device_link && !link_[index]) {
      unplaced.push_back(index);
    }
  }
  if (unplaced.empty()) {
    return;
  }
  const auto differs = [&](std::size_t link) { return codes_[link] != codes_[links.front()]; };
  const bool matters = util::any_of(links, differs);
  std::map<std::string_view, std::size_t> link_of;
  for (const std::size_t link : links) {
    has_members_[link] = true;
    for (const stored_image& stored : modules_[link].images) {
      for (const std::string& name : kernels(matters ? &stored : nullptr)) {
        link_of.emplace(name, link);
      }
    }
  }
  for (const std::size_t index : unplaced) {
    link_[index] = links.front();
    for (const std::string& name :
         kernels(matters ? unpacker::cheapest(modules_[index]) : nullptr)) {
      if (const auto entry = link_of.find(name); entry != link_of.end()) {
        link_[index] = entry->second;
      }
    }
  }
}

launch judge::launch_on(std::size_t module, capability gpu) {
  if (const std::optional<std::size_t> link = link_[module]) {
    if (const std::optional<image> linked = loaded_image(codes_[*link], gpu)) {
      if (entered(module, *link, *linked)) {
        return {launch_of(*linked).outcome, linked, lack_of_code::plain, true};
      }
      return modules_[module].unknown_entries > 0
                 ? launch{verdict::unknown, std::nullopt}
                 : launch{verdict::none, std::nullopt, lack_of_code::left_out_of_link};
    }
  }
  // With no linked image for the GPU, the driver links the relocatable code itself.
  launch unlinked = launch_of(codes_[module], gpu);
  const auto will_run_once_linked = [gpu](const image& code) {
    return code.kind == image_kind::lto && runs_on({image_kind::ptx, code.arch}, gpu);
  };
  if (!unlinked.loaded && !modules_[module].in_device_link &&
      util::any_of(codes_[module], will_run_once_linked)) {
    unlinked.lack = lack_of_code::awaits_link;
  }
  const std::size_t unknown_entries =
      modules_[module].unknown_entries + modules_[link_[module].value_or(module)].unknown_entries;
  return !unlinked.loaded && unknown_entries > 0 ? launch{verdict::unknown, std::nullopt}
                                                 : unlinked;
}

bool judge::entered(std::size_t module, std::size_t link, const image& linked) {
  bool perhaps = false;
  for (image code : codes_[module]) {
    code.kind = code.kind == image_kind::lto ? image_kind::ptx : code.kind;
    if (runs_on(code, linked.arch.gpu)) {
      if (code.arch.suffix != arch_suffix::a || linked.arch.suffix == arch_suffix::a) {
        return true;
      }
      perhaps = true;
    }
  }
  if (!perhaps) {
    return false;
  }
  // nvlink 13.0 takes 9.0a code into a 9.0 image, and 13.2 leaves it out.
  const auto is_loaded = [&linked](const stored_image& stored) { return stored.code == linked; };
  const auto& in_module = kernels(unpacker::cheapest(modules_[module]));
  const auto& in_link = kernels(util::first_where(modules_[link].images, is_loaded));
  return in_module.empty() || util::any_of(in_module, [&in_link](const std::string& name) {
           return std::binary_search(in_link.begin(), in_link.end(), name);
         });
}

bool judge::is_empty(std::size_t module) {
  std::optional<bool>& empty = empty_[module];
  if (!empty) {
    const cuda_module& whole = modules_[module];
    const auto may_be_empty = [&whole](const stored_image& stored) {
      return stored.unpacked_size <=
             (whole.has_tile_code ? largest_empty_tile_image : largest_empty_image);
    };
    const auto is_empty_image = [this, &whole](const stored_image& stored) {
      // cuobjdump does not unpack Tile IR, and the cubins beside it have the same kernels.
      if (stored.is_tile_ir && unpacker::can_open(stored) && !unpacker::can_open_alone(stored)) {
        return !unpacker::cheapest(whole)->is_tile_ir;
      }
      if (!unpacker::can_open(stored)) {
        return false;
      }
      // Most empty images of a library are the same bytes.
      const std::pair place(stored.payload, stored.bundle_offset);
      if (empty_payloads_.count(place) == 0 && images_.symbols(stored).defines_anything) {
        return false;
      }
      empty_payloads_.insert(place);
      return true;
    };
    try {
      const bool is_pruned =
          whole.images.empty() && whole.may_have_stubs && whole.role != binary::module_role::linked;
      empty = whole.unknown_entries == 0 && !is_pruned &&
              util::all_of(whole.images, may_be_empty) &&
              util::all_of(whole.images, is_empty_image);
    } catch (const binary::unreadable&) {
      // The module then counts as code, and whoever asks for its kernels learns the cause.
      empty = false;
    }
  }
  return *empty;
}

const std::vector<std::string>& judge::kernels(const stored_image* stored) {
  if (kernels_.count(stored) == 0 && stored != nullptr && unpacker::can_open(*stored)) {
    kernels_.emplace(stored, images_.symbols(*stored).kernels);
  }
  return kernels_[stored];
}

bool has_kind(const std::vector<image>& images, image_kind kind) {
  return util::any_of(images, [kind](const image& code) { return code.kind == kind; });
}

std::string name_of(capability gpu) { return gpu == later_gpus ? "later" : to_string(gpu); }

util::json names_json(const std::vector<capability>& gpus) {
  return util::json::list(gpus, [](capability gpu) { return name_of(gpu); });
}

std::string names_of(const std::vector<capability>& gpus) {
  return util::join(util::transformed(gpus, [](capability gpu) { return name_of(gpu); }), " ");
}

}  // namespace smfit::check
