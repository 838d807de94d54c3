#include "check/verify/link.hpp"

#include <algorithm>
#include <map>

#include "formats/binary/bytes.hpp"
#include "formats/binary/demangle.hpp"
#include "formats/binary/embedded.hpp"
#include "formats/binary/host_file.hpp"
#include "formats/binary/static_archive.hpp"
#include "util/files.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::verify {
namespace {

using plan_file::planned_source;
using plan_file::planned_target;

using util::take_until;

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view without_extension(std::string_view path) {
  const std::size_t dot = base_name(path).rfind('.');
  return path.substr(
      0, dot == std::string_view::npos ? dot : path.size() - base_name(path).size() + dot);
}

// Returns how far two paths agree from their ends. CMake writes some characters of a path as _.
std::size_t common_ending(std::string_view object, std::string_view source) {
  const auto same = [](char mangled, char letter) { return mangled == letter || mangled == '_'; };
  const auto end =
      std::mismatch(object.rbegin(), object.rend(), source.rbegin(), source.rend(), same);
  return static_cast<std::size_t>(end.first - object.rbegin());
}

// CMake does not tell which source an object is from. Its path does, unless the project has asked
// for short ones, and then the images must do.
const planned_source* source_of(const part& code) {
  const std::string_view object = without_extension(code.from->path);
  const std::vector<image> images = plan_file::matching_form(*code.module);
  const planned_source* best = nullptr;
  std::pair<std::size_t, bool> best_score;
  for (const planned_source& source : code.target->sources) {
    std::pair<std::size_t, bool> score{0, source.stored == images && !code.module->is_embedded};
    for (const std::string_view path :
         {std::string_view(source.path), without_extension(source.path)}) {
      const std::size_t length = common_ending(object, path);
      if (length > base_name(path).size()) {
        score.first = std::max(score.first, length);
      }
    }
    if (score > best_score) {
      best = &source;
      best_score = score;
    }
  }
  return best;
}

// Returns the name by which a file asks for this shared library.
std::string_view loaded_name(const input& library) {
  try {
    const auto sonames = binary::elf_file(library.bytes).dynamic_names(DT_SONAME);
    return base_name(sonames.empty() ? library.path : sonames.front());
  } catch (const binary::unreadable&) {
    return base_name(library.path);
  }
}

}  // namespace

bool input::is_shared_library() const {
  return starts_with(bytes, ELFMAG) && bytes.size() >= sizeof(Elf64_Ehdr) &&
         binary::load<Elf64_Ehdr>(bytes, 0, "").e_type == ET_DYN;
}

std::string part::describe() const {
  const std::string what = module != nullptr && module->is_embedded ? "the code embedded in " : "";
  if (source != nullptr) {
    return what + std::string(base_name(source->path)) + " (" +
           (source->is_in_kernel ? util::join(source->parts, " and ") + " of " : "in ") +
           target->name + ')';
  }
  if (from == nullptr || module == nullptr) {
    return "a module of unknown origin";
  }
  const std::string name(module->member.empty() ? base_name(from->path) : module->member);
  return what + (name == from->owner ? name : name + " (in " + from->owner + ')');
}

std::string_view part::object() const {
  if (binary::is_static_archive(from->bytes)) {
    for (const binary::archive_member& member : binary::archive_members(from->bytes)) {
      if (member.name.data() == module->member.data()) {
        return member.bytes;
      }
    }
  }
  return from->bytes;
}

bool part::is_planned_gap(capability gpu) const {
  return source != nullptr &&
         check::intent_of(*target, source->images, source->parts, gpu) == check::intent::gap;
}

link::link(const std::string& listing, const std::vector<planned_target>& plan,
           const planned_target& target, const binary::unpacker& images)
    : target_(target), images_(images) {
  std::string path;
  for (const std::string& text : util::lines_of(util::read_file(listing))) {
    std::string_view line = text;
    const std::string_view kind = take_until(line, '\t');
    const std::string owner(take_until(line, '\t'));
    if (kind == "file") {
      path = line;
    } else if (!line.empty()) {
      add_input({owner, std::string(line), kind == "ignored", plan_file::find_target(plan, owner)});
    }
  }

  try {
    read_file(path);
  } catch (const binary::unreadable& problem) {
    throw util::error((path.empty() ? "" : path + ": ") + problem.what());
  }
  for (const capability gpu : target.requested) {
    const auto serves = [gpu](const planned_source& source) {
      return loaded_image(source.images, gpu).has_value();
    };
    if (target.sources.empty() || util::any_of(target.sources, serves)) {
      served_.push_back(gpu);
    }
  }
}

// Without a path, the target's objects stand for its file.
void link::read_file(const std::string& path) {
  const std::string_view bytes = path.empty() ? "" : mapped_.emplace_back(path).bytes();
  if (path.empty()) {
    for (const input& object : inputs_) {
      if (object.owner == target_.name) {
        const auto& modules = object.contents.modules;
        util::append(file_.modules, modules);
      }
    }
  } else if (binary::is_built_file(bytes)) {
    // The plan may tell whose code a lost fatbin was.
    file_ = binary::read_built_file(bytes, binary::on_loss::go_on);
  } else {
    throw binary::unreadable("not a binary or static archive for Linux or Windows");
  }
  if (!file_.damaged_members.empty()) {
    throw binary::unreadable(file_.damaged_members.front());
  }
  if (!file_.unchecked_members.empty() && !starts_with(bytes, "!<arch>")) {
    throw binary::unreadable(file_.unchecked_members.front());
  }
  binary::join_variants(file_, images_);
  std::vector<capability> gpus = target_.requested;
  util::append(gpus, target_.reached);
  gpus.push_back(check::later_gpus);
  set_of_.resize(file_.modules.size());
  for (const check::module_set& set :
       table_.emplace(file_, images_, gpus, check::depth::headers).sets()) {
    for (const check::module_row& module : set.modules) {
      set_of_[module.index] = &set;
    }
  }
  judge_.emplace(file_, images_);
  find_origins();
  if (starts_with(bytes, ELFMAG)) {
    follow_linker(binary::elf_file(bytes));
  }
}

// A library under a false condition is listed too, and may not be built. If one that cannot be read
// is in the file after all, its modules are checked as those of unknown origin.
void link::add_input(input from) {
  try {
    from.bytes = mapped_.emplace_back(from.path).bytes();
    from.contents = binary::read_built_file(from.bytes);
  } catch (const binary::unreadable& problem) {
    if (from.target == &target_) {
      throw util::error(from.path + ": " + problem.what());
    }
    from.damage = problem.what();
  }
  if (!from.contents.modules.empty() || from.is_shared_library()) {
    inputs_.push_back(std::move(from));
  }
}

void link::find_origins() {
  // The target's own objects are listed first, and equal keys keep their order.
  std::multimap<std::string_view, part> offered;
  for (const input& from : inputs_) {
    if (from.is_shared_library()) {
      continue;
    }
    for (const binary::cuda_module& module : from.contents.modules) {
      part code{&from, &module, from.target, nullptr, std::nullopt};
      code.source = from.target != nullptr ? source_of(code) : nullptr;
      offered.emplace(module.bytes, code);
    }
  }
  for (std::size_t index = 0; index < file_.modules.size(); ++index) {
    const binary::cuda_module& module = file_.modules[index];
    part code{nullptr, &module, nullptr, nullptr, index};
    if (const auto [first, last] = offered.equal_range(module.bytes); first != last) {
      code = first->second;
      code.index = index;
      offered.erase(first);
    }
    if (set_of_[index] != nullptr) {
      parts_.push_back(code);
    }
    if (module.role == binary::module_role::linked &&
        (code.from == nullptr || code.target == &target_)) {
      own_device_links_.push_back(&module);
    }
  }
  for (const auto& entry : offered) {
    if (entry.second.target == &target_ && !entry.second.module->is_embedded) {
      parts_.push_back(entry.second);
    }
  }
}

void link::follow_linker(const binary::elf_file& elf) {
  is_linked_ = true;
  // Whole and relocatable modules are in different sections, so only the wrappers have one order.
  std::map<const char*, std::size_t> turns;
  for (const binary::wrapper& each : binary::read_elf_host(elf).wrappers) {
    if (each.kind == binary::wrapper_kind::source_file) {
      turns.emplace(each.target.data(), turns.size());
    }
  }
  const auto turn_of = [&](const part& code) {
    const auto turn = turns.find(code.index ? file_.modules[*code.index].bytes.data() : nullptr);
    return turn != turns.end() ? turn->second : turns.size();
  };
  std::stable_sort(parts_.begin(), parts_.end(),
                   [&](const part& a, const part& b) { return turn_of(a) < turn_of(b); });

  std::vector<std::string_view> needed = elf.dynamic_names(DT_NEEDED);
  for (const input& library : inputs_) {
    if (library.is_shared_library()) {
      const std::string_view name = loaded_name(library);
      const auto is_it = [name](std::string_view entry) { return base_name(entry) == name; };
      if (const auto entry = std::find_if(needed.begin(), needed.end(), is_it);
          entry != needed.end()) {
        libraries_.push_back(&library);
        needed.erase(entry);
      }
    }
  }
}

const binary::cuda_module* link::device_link_of(const part& code) const {
  const auto index = code.index && judge_ ? judge_->link_of(*code.index) : std::nullopt;
  return index ? &file_.modules[*index] : nullptr;
}

check::launch link::launch_on(const part& code, capability gpu) const {
  const check::launch launch =
      code.index && table_ ? table_->on(*set_of_[*code.index], gpu) : check::launch();
  return launch.lack == check::lack_of_code::awaits_link && !is_linked_
             ? check::launch{check::verdict::cubin, image{image_kind::lto, {gpu}}}
             : launch;
}

std::string first_few(const std::vector<std::string>& symbols) {
  constexpr std::size_t most_names = 3;
  std::vector<std::string> names;
  for (std::size_t at = 0; at < std::min(symbols.size(), most_names); ++at) {
    names.push_back(binary::demangle(symbols[at]));
  }
  if (symbols.size() > most_names) {
    names.push_back("and " + std::to_string(symbols.size() - most_names) + " more");
  }
  return util::join(names, ", ");
}

}  // namespace smfit::verify
