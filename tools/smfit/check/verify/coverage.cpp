// Checks that each GPU which the plan serves has its code.
#include <map>
#include <set>

#include "check/verify/link.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::verify {
namespace {

using check::names_of;
using check::verdict;

enum class loss : unsigned char {
  not_in_file,
  left_out_of_link,
  other_images,
  only_ptx,
  not_guaranteed,
  unknown
};

// Returns a sentence with some of the module's kernels, or with the reason why they are not known.
std::string kernels_sentence(const binary::fatbin& module, const binary::unpacker& images) {
  const binary::stored_image* stored = binary::unpacker::cheapest(module);
  try {
    const auto symbols =
        (stored != nullptr ? images.symbols(*stored) : binary::image_symbols()).kernels;
    return symbols.empty() ? "" : " It holds " + first_few(symbols) + '.';
  } catch (const binary::unreadable& problem) {
    return std::string(" Its kernels could not be checked: ") + problem.what() + '.';
  }
}

std::string unknown_for(const std::vector<capability>& gpus) {
  return " cannot be checked for " + names_of(gpus) +
         ": it has an image of a kind that this smfit does not know.";
}

constexpr const char* unknown_advice = "Update smfit, or remove the option of nvcc that makes it.";

bool may_run(const check::launch& launch) {
  return launch.loaded || launch.outcome == verdict::not_guaranteed;
}

std::string dependency_advice(const input* from, const std::vector<capability>& gpus) {
  if (from == nullptr) {
    return "Build it for " + names_of(gpus) +
           " too. If the gap is meant, link its library by target or by full path, and name that "
           "in SMFIT_VERIFY_IGNORE.";
  }
  return "Build " + from->owner + " for " + names_of(gpus) +
         " too. If the gap is meant, name it in SMFIT_VERIFY_IGNORE.";
}

class coverage {
 public:
  coverage(link& linked, findings& results)
      : link_(linked), target_(linked.target()), findings_(results) {}

  void check() {
    std::map<const input*, std::vector<const part*>> toolkit_libraries;
    for (const part& code : link_.parts()) {
      if (code.from != nullptr && code.from->is_toolkit_library()) {
        toolkit_libraries[code.from].push_back(&code);
      } else if (code.from == nullptr || !code.from->ignored) {
        check_part(code);
      }
    }
    for (const auto& [library, parts] : toolkit_libraries) {
      check_library(*library, [&, &parts = parts](capability gpu) {
        return util::any_of(parts,
                            [&](const part* code) { return may_run(link_.launch_on(*code, gpu)); });
      });
    }
    for (const input* library : link_.libraries()) {
      check_shared_library(*library);
    }
    check_kernels_are_compiled();
    check_device_link();
  }

 private:
  static bool is_embedded(const part& code) {
    return code.module != nullptr && code.module->is_embedded;
  }

  bool is_own(const part& code) const { return code.target == &target_; }

  // The target's own sources keep every promise of the generated header. Other code must run
  // wherever the target does, unless its own plan says otherwise.
  std::vector<capability> gpus_of(const part& code) const {
    std::vector<capability> gpus;
    if (is_own(code) && code.source != nullptr && !is_embedded(code)) {
      gpus = target_.requested;
      util::append(gpus, target_.reached);
      if (loaded_image(code.source->images, check::later_gpus)) {
        gpus.push_back(check::later_gpus);
      }
    } else {
      gpus = link_.served();
    }
    return util::sorted(
        util::filtered(gpus, [&code](capability gpu) { return !code.is_planned_gap(gpu); }));
  }

  // Another image may run there and still lack what the kernel is written for.
  static bool has_planned_image(const part& code, capability gpu) {
    const auto planned =
        code.source != nullptr ? loaded_image(code.source->images, gpu) : std::nullopt;
    return !planned || is_embedded(code) ||
           util::contains(plan_file::matching_form(*code.module), code.source->as_stored(*planned));
  }

  // A wrapper may have sent a .cpp file of the target to nvcc, with no architecture.
  bool is_due_a_cubin(const part& code, capability gpu) const {
    const std::optional<image> asked = loaded_image(target_.entries, gpu);
    return is_own(code) && code.source == nullptr && !is_embedded(code) &&
           code.module->role == binary::module_role::whole && asked &&
           asked->kind == image_kind::cubin;
  }

  void check_part(const part& code) {
    std::map<loss, std::vector<capability>> losses;
    for (const capability gpu : gpus_of(code)) {
      const check::launch launch = link_.launch_on(code, gpu);
      if (!code.index) {
        losses[loss::not_in_file].push_back(gpu);
      } else if (launch.outcome == verdict::unknown || !has_planned_image(code, gpu)) {
        losses[code.module->unknown_entries > 0 ? loss::unknown : loss::other_images].push_back(
            gpu);
      } else if (launch.lack == check::lack_of_code::left_out_of_link) {
        losses[loss::left_out_of_link].push_back(gpu);
      } else if (launch.outcome == verdict::jit && is_due_a_cubin(code, gpu)) {
        losses[loss::only_ptx].push_back(gpu);
      } else if (!launch.loaded) {
        losses[launch.outcome == verdict::none ? loss::other_images : loss::not_guaranteed]
            .push_back(gpu);
      }
    }
    if (!losses.empty() && !link_.is_empty(code)) {
      for (const auto& [kind, gpus] : losses) {
        explain(code, kind, gpus);
      }
    }
  }

  void add(blame whose, const std::string& problem, const std::string& advice) {
    findings_.emplace_back(whose, util::finding{"", problem, advice});
  }

  void explain(const part& code, loss kind, const std::vector<capability>& gpus) {
    if (kind == loss::unknown) {
      add(blame::dependency, code.describe() + unknown_for(gpus), unknown_advice);
      return;
    }
    const std::string images = to_string(code.module->codes());
    if (kind == loss::only_ptx) {
      add(blame::dependency,
          code.describe() + " has no cubin for " + names_of(gpus) + ": it is built for " + images +
              ", outside the plan." + kernels_sentence(*code.module, link_.images()),
          "Give the file the LANGUAGE CUDA, or give its compiler these architectures.");
      return;
    }
    const bool planned = !is_embedded(code) && code.source != nullptr &&
                         loaded_image(code.source->images, gpus.front());
    std::string cause = "it is built for " + (images.empty() ? "no GPU" : images);
    std::string advice = dependency_advice(code.from, gpus);
    if (is_embedded(code) && is_own(code)) {
      advice =
          "Embed code for " + names_of(gpus) +
          " too. If the gap is meant, put the file that holds it in a kernel with those ARCHS.";
    } else if (kind == loss::not_in_file) {
      cause = "its module is not in the file";
      advice = "Remove the link option or the step that takes out or rewrites the GPU code.";
    } else if (kind == loss::left_out_of_link) {
      cause = "the device link's image lacks it, as " + cause;
      if (planned) {
        advice = "Remove the device-link options and libraries that add other architectures.";
      }
    } else if (kind == loss::not_guaranteed) {
      cause += ", and another GPU's cubin is not guaranteed to run on a Tegra part";
    } else if (planned) {
      cause += ", where the plan has " + to_string(code.source->images);
      advice = "Remove the compiler launcher or the setting that changes nvcc's flags.";
    }
    const blame whose = planned && is_own(code) ? blame::own_images : blame::dependency;
    add(kind == loss::not_guaranteed ? blame::warning : whose,
        code.describe() + (planned ? " has lost its code for " : " has no code for ") +
            names_of(gpus) + ": " + cause + '.' + kernels_sentence(*code.module, link_.images()),
        advice);
  }

  // A library with a module for each architecture is normal, so only a GPU with nothing counts.
  template <class HasCode>
  void check_library(const input& library, const HasCode& has_code) {
    const std::vector<capability> gpus = util::filtered(
        link_.served(), [&](capability gpu) { return !library.ignored && !has_code(gpu); });
    const auto is_unknown = [](const binary::fatbin& module) { return module.unknown_entries > 0; };
    const std::vector<binary::cuda_module>& modules = library.contents.modules;
    if (!gpus.empty() && util::any_of(modules, is_unknown)) {
      add(blame::dependency, "the library " + library.owner + unknown_for(gpus), unknown_advice);
    } else if (!gpus.empty()) {
      std::vector<image> images;
      for (const binary::cuda_module& module : modules) {
        util::append(images, module.codes());
      }
      add(blame::dependency,
          "the library " + library.owner + " has no code for " + names_of(gpus) +
              ": it is built for " + to_string(util::sorted(images)) + '.' +
              kernels_sentence(library.contents.modules.front(), link_.images()),
          dependency_advice(&library, gpus));
    }
  }

  void check_shared_library(const input& library) {
    if (!library.damage.empty() && !library.ignored) {
      throw util::error(library.path + ": " + library.damage);
    }
    check::judge modules(library.contents, link_.images());
    check_library(library, [&](capability gpu) {
      if (library.target != nullptr && library.target->is_for(gpu)) {
        return true;
      }
      bool all_empty = true;
      for (std::size_t module = 0; module < library.contents.modules.size(); ++module) {
        if (modules.stands_for_itself(module) && !modules.is_empty(module)) {
          all_empty = false;
          if (may_run(modules.launch_on(module, gpu))) {
            return true;
          }
        }
      }
      return all_empty;
    });
  }

  // One file may be there to be included by another, so only a kernel with no object at all counts.
  void check_kernels_are_compiled() {
    std::set<std::string> seen;
    for (const part& code : link_.parts()) {
      if (is_own(code) && code.source != nullptr) {
        seen.insert(code.source->parts.begin(), code.source->parts.end());
      }
    }
    for (const plan_file::planned_source& source : target_.sources) {
      if (source.is_in_kernel && ends_with(source.path, ".cu") &&
          seen.insert(source.parts.front()).second) {
        const part code{nullptr, nullptr, &target_, &source, std::nullopt};
        add(blame::dependency,
            code.describe() + " has lost its code for " + names_of(gpus_of(code)) +
                ": no file of the kernel was compiled to GPU code.",
            "Check its HEADER_FILE_ONLY and LANGUAGE properties.");
      }
    }
  }

  // Without its image, the driver links the relocatable code at each start, or else fails to.
  void check_device_link() {
    std::vector<image> made;
    for (const binary::cuda_module* module : link_.own_device_links()) {
      util::append(made, module->codes());
    }
    std::vector<capability> gpus;
    for (const capability gpu : target_.requested) {
      const std::optional<image> planned = loaded_image(target_.link_images, gpu);
      const std::optional<image> loaded = loaded_image(made, gpu);
      if (planned && planned->kind == image_kind::cubin &&
          (!loaded || loaded->kind != image_kind::cubin ||
           present_number(loaded->arch.gpu) < present_number(planned->arch.gpu))) {
        gpus.push_back(gpu);
      }
    }
    const auto is_relocatable = [this](const part& code) {
      return code.module->role == binary::module_role::relocatable && !link_.is_empty(code);
    };
    if (!gpus.empty() && util::any_of(link_.parts(), is_relocatable)) {
      add(blame::own_images,
          "the device link has lost its code for " + names_of(gpus) + ": it is built for " +
              (made.empty() ? "no GPU" : to_string(util::sorted(made))) + ", where the plan has " +
              to_string(target_.link_images) + '.',
          "Remove the launcher or the setting that changes the device link's flags.");
    }
  }

  link& link_;
  const plan_file::planned_target& target_;
  findings& findings_;
};

}  // namespace

void find_lost_code(link& linked, findings& results) { coverage(linked, results).check(); }

}  // namespace smfit::verify
