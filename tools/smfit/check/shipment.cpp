#include "check/shipment.hpp"

#include <map>
#include <mutex>
#include <tuple>

#include "formats/binary/embedded.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::check {
namespace {

std::vector<image_total> image_totals(const built_file& file) {
  std::map<std::tuple<bool, image, bool>, std::pair<image_total, const cuda_module*>> totals;
  for (const cuda_module& module : file.modules) {
    const bool relocatable = module.role == binary::module_role::relocatable;
    for (const stored_image& stored : module.images) {
      auto& [total, last_module] = totals[{relocatable, stored.code, stored.is_tile_ir}];
      total = {stored.code, relocatable, stored.is_tile_ir,
               total.modules + (last_module != &module ? 1 : 0),
               total.bytes + stored.stored_size()};
      last_module = &module;
    }
  }
  return util::transformed(totals, [](const auto& entry) { return entry.second.first; });
}

std::vector<capability> columns_for(const std::vector<image_total>& images,
                                    std::vector<capability> gpus) {
  constexpr capability oldest_of_cuda_12{5, 0};
  for (const capability gpu : known_gpus()) {
    if (gpu >= oldest_of_cuda_12) {
      gpus.push_back(gpu);
    }
  }
  for (const image_total& total : images) {
    gpus.push_back(total.code.arch.gpu);
  }
  gpus.push_back(later_gpus);
  return gpus;
}

// A quick listing does not unpack the embedded code of a large library.
bool is_quick_to_join(const built_file& file) {
  std::uint64_t bytes = 0;
  for (const cuda_module& module : file.modules) {
    bytes += module.is_embedded ? module.bytes.size() : 0;
  }
  return bytes < std::uint64_t{16} << 20;
}

void add_notes(shipped_file& shipped, const built_file& file) {
  std::size_t unlinked = 0;
  std::size_t unknown = 0;
  std::size_t embedded = 0;
  for (const cuda_module& module : file.modules) {
    unlinked += module.role == binary::module_role::relocatable && !module.in_device_link ? 1 : 0;
    unknown += module.unknown_entries;
    embedded += module.is_embedded ? 1 : 0;
  }
  const auto note = [&shipped](bool applies, const std::string& text) {
    if (applies) {
      shipped.notes.push_back(text);
    }
  };
  note(embedded > 0,
       "Its data holds " + util::counted(embedded, "module") + " for the driver API.");
  note(file.has_amd_code, "It also holds AMD code, which is not judged.");
  note(shipped.table.defines_nothing(), "It defines no kernel.");
  note(unlinked > 0, "A device link is still to come for " +
                         util::counted(unlinked, "relocatable module") +
                         ", and decides what runs.");
  note(unknown > 0,
       "It has " + util::counted(unknown, "image") + " of a kind that this smfit does not know.");
}

void add_carried_plans(shipped_file& shipped, const built_file& file) {
  for (const std::string_view text : util::sorted(file.plans)) {
    try {
      util::append(shipped.carried_plan, plan_file::read_plan(text));
    } catch (const util::error& problem) {
      shipped.notes.push_back(std::string("It is judged without the plan that it carries: ") +
                              problem.what() + '.');
    }
  }
}

}  // namespace

// Such libraries go to <package>.libs/. With no package to go beside, and in an old auditwheel's
// .libs/, which libtool has too, only the hash in the name tells.
bool shipped_file::is_bundled() const {
  const std::string name = where.name();
  const std::size_t folder = name.find(".libs/");
  if (where.root_length == 0 || folder == std::string::npos) {
    return where.root_length > 0 && packages::hash_in_name(name).size() == 32;
  }
  return (folder > 0 && name[folder - 1] != '/') || !packages::hash_in_name(name).empty();
}

shipped_file read_shipped_file(const packages::location& where, built_file& file,
                               const reading& settings) {
  if (settings.how_deep == depth::kernels || is_quick_to_join(file)) {
    binary::join_variants(file, settings.tools);
  }
  binary::kernel_sizes sizes;
  std::mutex sizes_mutex;
  const auto add_sizes = [&](const binary::elf_file& cubin, architecture arch) {
    if (settings.needs_sizes) {
      const std::lock_guard lock(sizes_mutex);
      sizes.add(cubin, arch);
    }
  };
  const std::vector<image_total> images = image_totals(file);
  shipped_file shipped{where,
                       kernel_table(file, settings.tools, columns_for(images, settings.gpus),
                                    settings.how_deep, add_sizes),
                       file.is_bare,
                       file.is_target,
                       file.modules.size(),
                       toolkit_of(file, settings.tools, settings.needs_toolkit),
                       images};
  shipped.sizes = std::move(sizes);
  shipped.needs = util::transformed(file.modules, needs_of);
  add_carried_plans(shipped, file);
  add_notes(shipped, file);
  if (settings.how_deep != depth::kernels) {
    shipped.notes.emplace_back(
        "Its images were not opened, so a kernel that only some of them hold is not seen.");
  }
  return shipped;
}

shipment read_shipment(const std::vector<std::string>& paths, const reading& settings) {
  shipment shipped;
  packages::walker walker(
      [&](const packages::location& where, built_file& file) {
        try {
          shipped.files.push_back(read_shipped_file(where, file, settings));
        } catch (const binary::missing_tool& problem) {
          if (!settings.only_lists) {
            throw;
          }
          built_file unjoined = binary::read_built_file(file.bytes);
          shipped.files.push_back(
              read_shipped_file(where, unjoined, {settings.tools, depth::modules}));
          shipped.files.back().missing_tool = problem.what();
        }
      },
      shipped.errors, shipped.unchecked, settings.progress);
  for (const std::string& path : paths) {
    walker.read_path(path);
  }
  shipped.host_binaries = walker.host_binaries();
  return shipped;
}

}  // namespace smfit::check
