#include "formats/binary/modules.hpp"

#include <map>
#include <utility>

#include "formats/binary/bytes.hpp"
#include "formats/binary/cubin.hpp"
#include "formats/binary/elf.hpp"
#include "formats/binary/embedded.hpp"
#include "formats/binary/foreign.hpp"
#include "formats/binary/host_file.hpp"
#include "formats/binary/static_archive.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::binary {
namespace {

// __nv_module_id has a string for each relocatable module, and one "def <that string>" for each
// that a device link was given. The host linker keeps them in the order of the fatbins.
struct module_ids {
  std::vector<std::string_view> relocatable;
  // Each link is a run of "def". Two links that stand side by side make one run.
  std::vector<std::vector<std::string_view>> links;

  explicit module_ids(std::string_view text) {
    bool in_run = false;
    for (const std::string_view id : util::parts_of(text, {"\0", 1})) {
      const bool is_def = starts_with(id, "def ");
      if (is_def) {
        (in_run ? links.back() : links.emplace_back()).push_back(id.substr(4));
      } else if (id != "__NV_MODULE_ID") {
        relocatable.push_back(id);
      }
      in_run = is_def;
    }
  }
};

class module_collector {
 public:
  explicit module_collector(on_loss loss) : loss_(loss) {}

  // A file that cannot be read adds no module.
  void add(std::string_view bytes, std::string_view member) {
    std::vector<cuda_module> modules;
    if (starts_with(bytes, fatbin_magic)) {
      append(modules, bytes, module_role::whole);
    } else if (elf_file::is_other_class(bytes)) {
      if (util::contains(bytes, ".nv_fatbin")) {
        throw unchecked("it has CUDA code, but is a 32-bit or big-endian ELF file");
      }
    } else if (starts_with(bytes, ELFMAG)) {
      const elf_file elf(bytes);
      if (elf.header().e_machine == EM_CUDA) {
        modules.push_back(module_of_cubin(elf));
      } else {
        modules = add_host(read_elf_host(elf), bytes);
      }
    } else if (is_coff(bytes)) {
      modules = add_host(read_coff_host(bytes), bytes);
    } else if (std::optional<cuda_module> text_module = module_of_ptx(bytes)) {
      modules.push_back(std::move(*text_module));
    } else {
      check_host_lto(bytes);
      add_embedded(modules, bytes, ptx_strings::are_text);
    }
    for (cuda_module& module : modules) {
      module.member = member;
      // Windows cuts the name of the section that would tell.
      const auto is_tile_ir = [](const stored_image& stored) { return stored.is_tile_ir; };
      module.has_tile_code = module.has_tile_code || util::any_of(module.images, is_tile_ir);
      file_.modules.push_back(std::move(module));
    }
  }

  void add_members(std::string_view archive) {
    file_.is_target = true;
    for (const archive_member& member : archive_members(archive)) {
      try {
        if (is_static_archive(member.bytes)) {
          throw unchecked("it is an archive within an archive");
        }
        if (!is_built_file(member.bytes) &&
            (member.is_indexed || is_named_as_binary(member.name))) {
          check_foreign_binary(member.name, member.bytes);
        }
        add(member.bytes, member.name);
      } catch (const unchecked& problem) {
        file_.unchecked_members.push_back(std::string(member.name) + ": " + problem.what());
      } catch (const unreadable& problem) {
        file_.damaged_members.push_back(std::string(member.name) + ": " + problem.what());
      }
    }
  }

  built_file finish() {
    for (std::size_t index = 0; index < file_.modules.size() && !links_.empty(); ++index) {
      cuda_module& module = file_.modules[index];
      if (module.role != module_role::relocatable) {
        continue;
      }
      const auto id = id_of_.find(index);
      const auto link = id != id_of_.end() ? link_of_.find(id->second) : link_of_.end();
      module.in_device_link = link != link_of_.end() || id == id_of_.end() || !links_told_;
      if (link != link_of_.end()) {
        module.linked_into = link->second;
      } else if (module.in_device_link && links_.size() == 1) {
        module.linked_into = links_.front();
      }
    }
    return std::move(file_);
  }

 private:
  static void append(std::vector<cuda_module>& modules, std::string_view bytes, module_role role) {
    for (fatbin& container : read_fatbins(bytes)) {
      cuda_module& module = modules.emplace_back();
      static_cast<fatbin&>(module) = std::move(container);
      module.role = role;
    }
  }

  std::vector<cuda_module> add_host(const host_file& host, std::string_view bytes) {
    std::vector<cuda_module> modules;
    std::size_t room = bytes.size();
    const auto read = [&](std::string_view fatbins, module_role role) {
      if (fatbins.size() > room) {
        fail_as_damaged("its sections overlap");
      }
      room -= fatbins.size();
      const std::size_t before = modules.size();
      append(modules, fatbins, role);
      if (modules.size() == before && !fatbins.empty()) {
        fail_as_damaged("its section of fatbins has only zeros");
      }
    };
    for (const fatbin_section& section : host.sections) {
      read(section.bytes, section.relocatable ? module_role::relocatable : module_role::whole);
    }
    std::map<const char*, std::size_t> by_start;
    for (std::size_t index = 0; index < modules.size(); ++index) {
      by_start[modules[index].bytes.data()] = index;
    }
    for (const wrapper& registered : host.wrappers) {
      if (!starts_with(registered.target, fatbin_magic)) {
        if (loss_ == on_loss::fail) {
          fail_as_damaged(lost_fatbin);
        }
        file_.has_lost_fatbins = true;
        continue;
      }
      // A linker script may have moved it to a section of another name.
      const auto [place, is_new] = by_start.emplace(registered.target.data(), modules.size());
      if (is_new) {
        read(first_fatbin(registered.target), module_role::whole);
      }
      cuda_module& module = modules[place->second];
      module.role =
          registered.kind == wrapper_kind::device_link ? module_role::linked : module.role;
      module.has_tile_code = registered.kind == wrapper_kind::tiles;
    }
    if (modules.empty() && host.is_object) {
      check_host_lto(bytes);
    }
    note_links(modules, module_ids(host.module_ids));
    for (cuda_module& module : modules) {
      if (module.images.empty() && host.is_object) {
        module.may_have_stubs = util::contains(bytes, "__cudaRegisterFunction") ||
                                util::contains(bytes, "__cudaRegisterVar") ||
                                util::contains(bytes, "__cudaRegisterManagedVar");
      }
    }
    try {
      add_embedded(modules, bytes, ptx_strings::count);
    } catch (const unchecked& problem) {
      file_.unchecked_members.emplace_back(problem.what());
    }
    file_.is_bare = false;
    file_.has_amd_code = file_.has_amd_code || host.has_amd_code;
    file_.is_target = file_.is_target || !host.is_object;
    util::append(file_.plans, host.plans);
    return modules;
  }

  void note_links(const std::vector<cuda_module>& modules, const module_ids& ids) {
    std::vector<std::size_t> relocatable;
    std::vector<std::size_t> linked;
    for (std::size_t index = 0; index < modules.size(); ++index) {
      if (modules[index].role != module_role::whole) {
        (modules[index].role == module_role::linked ? linked : relocatable)
            .push_back(file_.modules.size() + index);
      }
    }
    util::append(links_, linked);
    if (relocatable.size() == ids.relocatable.size()) {
      for (std::size_t index = 0; index < relocatable.size(); ++index) {
        id_of_[relocatable[index]] = ids.relocatable[index];
      }
    }
    if (linked.size() != ids.links.size()) {
      links_told_ = false;
      return;
    }
    for (std::size_t index = 0; index < linked.size(); ++index) {
      for (const std::string_view id : ids.links[index]) {
        link_of_[id] = linked[index];
      }
    }
  }

  on_loss loss_;
  built_file file_;
  std::vector<std::size_t> links_;
  bool links_told_ = true;
  std::map<std::size_t, std::string_view> id_of_;
  std::map<std::string_view, std::size_t> link_of_;
};

}  // namespace

bool is_built_file(std::string_view bytes) {
  return starts_with(bytes, ELFMAG) || starts_with(bytes, fatbin_magic) ||
         is_static_archive(bytes) || is_coff(bytes);
}

built_file read_built_file(std::string_view bytes, on_loss loss) {
  module_collector collector(loss);
  if (is_static_archive(bytes)) {
    collector.add_members(bytes);
  } else {
    collector.add(bytes, {});
  }
  built_file file = collector.finish();
  file.bytes = bytes;
  return file;
}

}  // namespace smfit::binary
