#include "formats/binary/modules.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "formats/binary/bytes.hpp"
#include "formats/binary/cubin.hpp"
#include "formats/binary/elf.hpp"
#include "formats/binary/embedded.hpp"
#include "formats/binary/foreign.hpp"
#include "formats/binary/host_file.hpp"
#include "formats/binary/static_archive.hpp"
#include "util/sorted.hpp"

namespace smfit::binary {
namespace {

// __nv_module_id has a string for each relocatable module, and one "def <that string>" for each
// that a device link was given. The host linker keeps them in the order of the fatbins.
struct module_ids {
  std::vector<std::string_view> relocatable;
  // Runs of "def". Two links that stand side by side make one run.
  std::vector<std::vector<std::string_view>> links;

  explicit module_ids(std::string_view text) {
    bool in_run = false;
    for (std::size_t at = 0; (at = text.find_first_not_of('\0', at)) != std::string_view::npos;) {
      const std::string_view id = text.substr(at, text.find('\0', at) - at);
      at += id.size();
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

  // One that cannot be read adds nothing.
  void add(std::string_view bytes, std::string_view member) {
    std::vector<cuda_module> found;
    if (starts_with(bytes, fatbin_magic)) {
      append(found, bytes, module_role::whole);
    } else if (elf_file::is_other_class(bytes)) {
      if (bytes.find(".nv_fatbin") != std::string_view::npos) {
        throw unchecked("it has CUDA code, but is a 32-bit or big-endian ELF file");
      }
    } else if (starts_with(bytes, ELFMAG)) {
      const elf_file elf(bytes);
      if (elf.header().e_machine == EM_CUDA) {
        found.push_back(module_of_cubin(elf));
      } else {
        found = add_host(read_elf_host(elf), bytes);
      }
    } else if (is_coff(bytes)) {
      found = add_host(read_coff_host(bytes), bytes);
    } else if (std::optional<cuda_module> ptx = module_of_ptx(bytes)) {
      found.push_back(std::move(*ptx));
    } else {
      check_host_lto(bytes);
      add_embedded(found, bytes, ptx_strings::are_text);
    }
    for (cuda_module& module : found) {
      module.member = member;
      // Windows cuts the name of the section that would tell.
      const auto is_tile_ir = [](const stored_image& stored) { return stored.is_tile_ir; };
      module.has_tile_code = module.has_tile_code ||
                             std::any_of(module.images.begin(), module.images.end(), is_tile_ir);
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
    for (fatbin& found : read_fatbins(bytes)) {
      cuda_module& module = modules.emplace_back();
      static_cast<fatbin&>(module) = std::move(found);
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
    for (const wrapper& each : host.wrappers) {
      if (!starts_with(each.target, fatbin_magic)) {
        if (loss_ == on_loss::fail) {
          fail_as_damaged(lost_fatbin);
        }
        file_.has_lost_fatbins = true;
        continue;
      }
      // A linker script may have moved it to a section of another name.
      const auto [place, is_new] = by_start.emplace(each.target.data(), modules.size());
      if (is_new) {
        read(first_fatbin(each.target), module_role::whole);
      }
      cuda_module& module = modules[place->second];
      module.role = each.kind == wrapper_kind::device_link ? module_role::linked : module.role;
      module.has_tile_code = each.kind == wrapper_kind::tiles;
    }
    if (modules.empty() && host.is_object) {
      check_host_lto(bytes);
    }
    note_links(modules, module_ids(host.module_ids));
    for (cuda_module& module : modules) {
      if (module.images.empty() && host.is_object) {
        const auto names = [bytes](const char* symbol) { return bytes.find(symbol) != bytes.npos; };
        module.may_have_stubs = names("__cudaRegisterFunction") || names("__cudaRegisterVar") ||
                                names("__cudaRegisterManagedVar");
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
    file_.plans.insert(file_.plans.end(), host.plans.begin(), host.plans.end());
    return modules;
  }

  void note_links(const std::vector<cuda_module>& found, const module_ids& ids) {
    std::vector<std::size_t> relocatable;
    std::vector<std::size_t> linked;
    for (std::size_t index = 0; index < found.size(); ++index) {
      if (found[index].role != module_role::whole) {
        (found[index].role == module_role::linked ? linked : relocatable)
            .push_back(file_.modules.size() + index);
      }
    }
    links_.insert(links_.end(), linked.begin(), linked.end());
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

std::vector<image> cuda_module::codes() const {
  std::vector<image> all;
  all.reserve(images.size());
  for (const stored_image& stored : images) {
    all.push_back(stored.code);
  }
  return util::sorted(std::move(all));
}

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
