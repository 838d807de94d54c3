#include "formats/plan_file/plan.hpp"

#include <algorithm>
#include <map>
#include <new>
#include <set>

#include "formats/binary/stand_ins.hpp"
#include "os/files.hpp"
#include "util/error.hpp"
#include "util/json.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::plan_file {
namespace {

using util::json;

constexpr std::size_t largest_plan = std::size_t{64} << 20;
// A value of JSON takes about 100 bytes of memory, however short its text is.
constexpr std::size_t most_values = 1000000;
// A source takes as much memory as this many images do.
constexpr std::size_t images_for_a_source = 19;

// A short plan can list many images for many sources, or chain many fallbacks. This bounds the
// memory and the time that such products take.
class allowance {
 public:
  void spend(std::size_t images) {
    spent_ += images + 1;
    if (spent_ > most_images) {
      throw util::error("its sources and fallbacks have more than the limit of " +
                        util::counted(most_images, "image") + ", with a source counted as " +
                        std::to_string(images_for_a_source + 1));
    }
  }

 private:
  static constexpr std::size_t most_images = 4000000;
  std::size_t spent_ = 0;
};

std::vector<image> images_in(const json& list) {
  std::set<image> images;
  for (const json& item : list.array()) {
    const parsed_images parsed = parse_images(item.string());
    if (!parsed) {
      throw util::error(util::in_quotes(item.string()) + " in " + util::in_quotes(list.name()) +
                        " is not a GPU architecture");
    }
    images.insert(parsed.images.begin(), parsed.images.end());
  }
  return {images.begin(), images.end()};
}

// A kernel may also list headers and host sources, which give no module.
std::vector<std::string> cuda_sources(const json& list) {
  const std::vector<std::string> listed = util::transformed(list.array(), &json::string);
  const auto sources =
      util::filtered(listed, [](const auto& path) { return ends_with(path, ".cu"); });
  // Where no source ends in .cu, the project has set the language of one itself.
  return sources.empty() && !listed.empty() ? std::vector{listed.front()} : sources;
}

bool has_lto_in(const json& link, const std::string& configuration) {
  const json* names = link.find("lto_configurations");
  return names == nullptr || configuration.empty() ||
         util::any_of(names->array(),
                      [&](const json& name) { return name.string() == configuration; });
}

void take_compiled_images(std::map<std::string, planned_source>& sources, const json& target,
                          allowance& room) {
  for (const json& group : target.optional_list("compiled")) {
    const std::vector<image> images = images_in(group["images"]);
    const std::vector<image> stands_for = images_in(group["stands_for"]);
    for (const json& path : group["sources"].array()) {
      if (const auto file = sources.find(path.string()); file != sources.end()) {
        room.spend(images.size() + stands_for.size());
        file->second.images = images;
        file->second.stands_for = stands_for;
      }
    }
  }
}

// A plan that a built file carries has no `serves`.
std::vector<capability> gpus_served_by(const json& part) {
  const json* serves = part.find("serves");
  if (serves == nullptr) {
    return {};
  }
  std::vector<capability> gpus;
  for (const json& entry : serves->fields()) {
    if (const auto gpu = parse_capability(entry.name())) {
      gpus.push_back(*gpu);
    }
  }
  return gpus;
}

std::string part_name(const std::string& kernel) { return "kernel " + util::in_quotes(kernel); }

// `with_module` receives the paths of the sources that give a module.
std::vector<planned_source> sources_of(const json& target, const std::string& configuration,
                                       std::set<std::string>& with_module, allowance& room) {
  std::map<std::string, planned_source> sources;
  const auto add = [&](const json& part, const std::string& name, bool is_kernel) {
    const std::vector<image> images = images_in(part["images"]);
    const std::vector<capability> served = gpus_served_by(part);
    for (const json& path : part["sources"].array()) {
      room.spend(images.size() + served.size() + images_for_a_source);
      planned_source& file = sources[path.string()];
      util::append(file.images, images);
      util::append(file.served, served);
      file.parts.push_back(name);
      file.is_in_kernel = is_kernel;
    }
    const std::vector<std::string> compiled = cuda_sources(part["sources"]);
    with_module.insert(compiled.begin(), compiled.end());
  };
  add(target["others"], "the sources outside its kernels", false);
  for (const json& kernel : target["kernels"].array()) {
    if (kernel["built"].boolean()) {
      add(kernel, part_name(kernel["name"].string()), true);
    }
  }
  take_compiled_images(sources, target, room);
  if (const json* link = target.find("device_link"); link && has_lto_in(*link, configuration)) {
    for (const json& path : (*link)["lto_sources"].array()) {
      if (const auto file = sources.find(path.string()); file != sources.end()) {
        file->second.lto = true;
      }
    }
  }
  std::vector<planned_source> listed;
  for (auto& [path, file] : sources) {
    file.path = path;
    file.served = util::sorted(std::move(file.served));
    file.images = util::sorted(std::move(file.images));
    file.stands_for = file.stands_for.empty() ? file.images : util::sorted(file.stands_for);
    for (const image& code : file.images) {
      file.stored.push_back(file.as_stored(code));
    }
    file.stored = util::sorted(std::move(file.stored));
    listed.push_back(std::move(file));
  }
  return listed;
}

planned_modules modules_of(const std::vector<const planned_source*>& alike) {
  std::set<image> planned;
  std::map<std::string, std::size_t> by_part;
  for (const planned_source* file : alike) {
    planned.insert(file->images.begin(), file->images.end());
    for (const std::string& part : file->parts) {
      ++by_part[part];
    }
  }
  planned_modules modules{
      alike.front()->stored, {planned.begin(), planned.end()}, alike.size(), {}, alike.size()};
  for (const auto& [part, count] : by_part) {
    modules.parts.push_back(part);
    modules.smallest_part = std::min(modules.smallest_part, count);
  }
  return modules;
}

std::vector<std::vector<image>> jobs_of(const json& target) {
  const std::vector<json>& kernels = target["kernels"].array();
  // This is a union-find. Each kernel points to another of its job, or to itself.
  std::vector<std::size_t> joined;
  std::map<std::string, std::size_t> index_of;
  for (const json& kernel : kernels) {
    index_of[kernel["name"].string()] = joined.size();
    joined.push_back(joined.size());
  }
  const auto job_of = [&joined](std::size_t index) {
    while (joined[index] != index) {
      index = joined[index] = joined[joined[index]];
    }
    return index;
  };
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    for (const json& name : kernels[index].optional_list("fallback_for")) {
      if (const auto ahead = index_of.find(name.string()); ahead != index_of.end()) {
        const std::size_t job = job_of(ahead->second);
        joined[job] = job_of(index);
      }
    }
  }
  std::vector<std::vector<image>> jobs(kernels.size());
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    util::append(jobs[job_of(index)], images_in(kernels[index]["images"]));
  }
  if (!target["others"]["sources"].array().empty()) {
    jobs.push_back(images_in(target["others"]["images"]));
  }
  return util::filtered(jobs, [](const std::vector<image>& job) { return !job.empty(); });
}

std::map<std::string, std::vector<image>> images_ahead(const json& target, allowance& room) {
  std::map<std::string, const json*> by_name;
  for (const json& kernel : target["kernels"].array()) {
    by_name[kernel["name"].string()] = &kernel;
  }
  std::map<std::string, std::vector<image>> ahead;
  for (const auto& [name, kernel] : by_name) {
    std::set<const json*> seen{kernel};
    std::set<image> images;
    for (std::vector<const json*> open{kernel}; !open.empty();) {
      const std::vector<json>& names = open.back()->optional_list("fallback_for");
      open.pop_back();
      for (const json& name_ahead : names) {
        room.spend(0);
        const auto next = by_name.find(name_ahead.string());
        if (next != by_name.end() && seen.insert(next->second).second) {
          const std::vector<image> its_images = images_in((*next->second)["images"]);
          room.spend((*next->second)["images"].array().size() + its_images.size());
          images.insert(its_images.begin(), its_images.end());
          open.push_back(next->second);
        }
      }
    }
    ahead[part_name(name)].assign(images.begin(), images.end());
  }
  return ahead;
}

std::vector<left_out_kernel> left_out_kernels(const json& target) {
  std::vector<left_out_kernel> kernels;
  for (const json& kernel : target["kernels"].array()) {
    if (!kernel["built"].boolean()) {
      const json* macro = kernel.find("macro");
      kernels.push_back({kernel["name"].string(), macro != nullptr ? macro->string() : "",
                         util::transformed(kernel["sources"].array(), &json::string)});
    }
  }
  return kernels;
}

planned_target read_target(const json& target, const std::string& configuration, allowance& room) {
  const json& request = target["request"];
  std::set<std::string> with_module;
  planned_target planned{target["name"].string(),
                         images_in(request["entries"]),
                         named_gpus(images_in(request["gpus"])),
                         named_gpus(images_in(request["reached"])),
                         sources_of(target, configuration, with_module, room),
                         {},
                         jobs_of(target),
                         images_ahead(target, room),
                         left_out_kernels(target)};
  if (const json* link = target.find("device_link"); link && !(*link)["images"].is_null()) {
    planned.link_images = images_in((*link)["images"]);
  }
  std::map<std::vector<image>, std::vector<const planned_source*>> by_images;
  for (const planned_source& source : planned.sources) {
    if (with_module.count(source.path) > 0) {
      by_images[source.stored].push_back(&source);
    }
  }
  for (const auto& entry : by_images) {
    planned.modules.push_back(modules_of(entry.second));
  }
  return planned;
}

}  // namespace

image planned_source::as_stored(const image& code) const {
  const bool waits = lto && code.kind == image_kind::cubin;
  return matching_form({waits ? image{image_kind::lto, code.source} : code}).front();
}

bool planned_modules::has_images(const std::vector<image>& stored_images, bool of_tile_code) const {
  const auto first = std::find_if(images.begin(), images.end(), [&](const image& code) {
    return !of_tile_code || code.arch.gpu >= capability{8, 0};
  });
  return std::equal(first, images.end(), stored_images.begin(), stored_images.end());
}

bool planned_target::is_for(capability gpu) const {
  return std::binary_search(requested.begin(), requested.end(), gpu) ||
         std::binary_search(reached.begin(), reached.end(), gpu);
}

std::vector<planned_target> read_plan(std::string_view text, const std::string& configuration) {
  if (text.empty()) {
    throw util::error("the file is empty");
  }
  if (text.size() > largest_plan) {
    throw util::error("larger than the limit of " + util::byte_size(largest_plan) + " for a plan");
  }
  const json plan = json::parse(text, most_values);
  allowance room;
  return util::naming_errors("not a plan that smfit can read", [&] {
    if (plan["version"].number() != "1") {
      throw util::error("it has version " + plan["version"].number() + ", and smfit reads 1");
    }
    return util::transformed(plan["targets"].array(), [&](const json& target) {
      return read_target(target, configuration, room);
    });
  });
}

std::vector<planned_target> read_plan_file(const std::string& path,
                                           const std::string& configuration) {
  try {
    return read_plan(os::mapped_file(path).bytes(), configuration);
  } catch (const util::error& problem) {
    throw util::error(path + ": " + problem.what());
  } catch (const std::bad_alloc&) {
    throw util::error(path + ": there is too little memory to read this plan");
  }
}

std::vector<planned_target> read_targets(const std::string& path,
                                         const std::vector<std::string>& names) {
  std::vector<planned_target> plan = read_plan_file(path);
  if (plan.empty()) {
    throw util::error(path + ": the plan has no target");
  }
  for (const std::string& name : names) {
    if (find_target(plan, name) == nullptr) {
      throw util::error(path + ": the plan has no target " + util::in_quotes(name) + ". It has " +
                        util::join(util::transformed(plan, &planned_target::name), ", ") + ".");
    }
  }
  return util::filtered(std::move(plan), [&names](const planned_target& target) {
    return names.empty() || util::contains(names, target.name);
  });
}

const planned_target* find_target(const std::vector<planned_target>& plan, std::string_view name) {
  return util::first_where(plan,
                           [name](const planned_target& target) { return target.name == name; });
}

std::vector<image> matching_form(std::vector<image> images) {
  for (image& code : images) {
    // nvcc marks a cubin from family source as a family cubin.
    if (code.arch.suffix == arch_suffix::none && code.source.suffix == arch_suffix::f) {
      code.arch.suffix = arch_suffix::f;
    }
    code.arch.gpu = present_number(code.arch.gpu);
    code.source = code.arch;
  }
  return util::sorted(std::move(images));
}

std::vector<image> matching_form(const binary::fatbin& module) {
  return matching_form(binary::codes_asked_for(module));
}

}  // namespace smfit::plan_file
