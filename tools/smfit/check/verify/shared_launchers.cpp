// The linker keeps the first copy of an inline or template function. If that launches a kernel, the
// other files launch the first file's kernel, with the first file's images.
#include <algorithm>
#include <map>

#include "check/verify/link.hpp"
#include "formats/binary/launchers.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::verify {
namespace {

using binary::weak_symbol;

struct copy {
  const part* code;
  weak_symbol symbol;
};

// The plan also tells 9.0 from 9.0(8.0).
std::vector<image> images_of(const part& code) {
  return code.source != nullptr ? code.source->images : code.module->codes();
}

bool have_same_images(const part& a, const part& b) {
  return a.source != nullptr && b.source != nullptr
             ? a.source->stands_for == b.source->stands_for
             : plan_file::matching_form(*a.module) == plan_file::matching_form(*b.module);
}

bool is_shared_launcher(const copy& first, const copy& later) {
  const auto is_relocatable = [](const copy& each) {
    return each.code->module->role == binary::module_role::relocatable;
  };
  // A device link merges a template kernel too, so each GPU gets whichever copy runs there.
  const bool merged = is_relocatable(first) && is_relocatable(later);
  const auto launches = [merged](const copy& each) {
    return each.symbol.reaches_local_kernel || (each.symbol.reaches_weak_kernel && !merged);
  };
  return (launches(first) || launches(later)) && !have_same_images(*first.code, *later.code);
}

struct collision {
  std::vector<std::string_view> functions;
  bool has_kernel = false;
  bool has_launcher = false;
  bool winner_launches = false;
};

// The keys are the winner and the loser. They point into one vector, so they sort as they were
// linked.
using collisions = std::map<std::pair<const part*, const part*>, collision>;

collisions collisions_in(const std::vector<const part*>& objects) {
  collisions shared_functions;
  std::map<std::string_view, copy> first_copies;
  for (const part* code : objects) {
    for (const auto& [name, symbol] : binary::weak_symbols(binary::elf_file(code->object()))) {
      const copy present{code, symbol};
      const auto [first, is_new] = first_copies.emplace(name, present);
      const copy& winner = first->second;
      // nvcc's own helper for a kernel would only repeat the kernel.
      if (!is_new && is_shared_launcher(winner, present) &&
          !util::contains(name, "__device_stub")) {
        collision& shared = shared_functions[{winner.code, code}];
        shared.functions.push_back(name);
        (symbol.is_kernel ? shared.has_kernel : shared.has_launcher) = true;
        shared.winner_launches = shared.winner_launches || winner.symbol.reaches_local_kernel ||
                                 winner.symbol.reaches_weak_kernel;
      }
    }
  }
  return shared_functions;
}

// The shortest names come first, as they are most likely the user's own.
std::string functions_of(const collision& shared) {
  std::vector<std::string> symbols(shared.functions.begin(), shared.functions.end());
  std::stable_sort(symbols.begin(), symbols.end(),
                   [](const auto& left, const auto& right) { return left.size() < right.size(); });
  return first_few(symbols);
}

std::string cure_of(const collision& shared) {
  const auto is_cccl = [](std::string_view name) {
    return util::contains(name, "3cub") || util::contains(name, "6thrust");
  };
  std::vector<std::string> cures;
  if (shared.has_launcher) {
    cures.emplace_back("Make the launcher static, or put it in an unnamed namespace.");
  }
  if (shared.has_kernel) {
    cures.emplace_back(
        "Make the template kernel static, or put it in an unnamed namespace. From CUDA 12.8, "
        "-static-global-template-stub=true does as well.");
  }
  if (util::any_of(shared.functions, is_cccl)) {
    cures.emplace_back(
        "For CUB and Thrust, build both files with smfit, or give each its own "
        "THRUST_CUB_WRAPPED_NAMESPACE.");
  }
  return util::join(cures, " ");
}

std::pair<blame, util::finding> explain(link& linked, const part& winner, const part& loser,
                                        const collision& shared) {
  std::string problem = winner.describe() + ", built for " + to_string(images_of(winner)) +
                        ", and " + loser.describe() + ", built for " + to_string(images_of(loser)) +
                        ", share " + functions_of(shared) + ". ";
  const std::vector<capability> lost = util::filtered(linked.served(), [&](capability gpu) {
    return linked.launch_on(loser, gpu).loaded && !linked.launch_on(winner, gpu).loaded;
  });
  const bool fails = linked.is_linked() && shared.winner_launches && !lost.empty();
  if (fails) {
    problem += "The linker kept the first file's copy, so the second has lost its code for " +
               check::names_of(lost) + '.';
  } else if (linked.is_linked()) {
    problem += "The linker kept the first file's copy, so the second does not launch its own code.";
  } else {
    problem += "The link that takes them keeps one copy, and launches that file's code for both.";
  }
  return {fails ? blame::own_images : blame::warning, {"", problem, cure_of(shared)}};
}

}  // namespace

void find_shared_launchers(link& linked, findings& results) {
  std::vector<const part*> objects;
  for (const part& code : linked.parts()) {
    const bool is_known = code.from != nullptr && !code.from->is_toolkit_library();
    if (is_known && code.index && code.module->role != binary::module_role::linked &&
        !code.module->has_tile_code) {
      objects.push_back(&code);
    }
  }
  const auto differs = [&](const part* code) { return !have_same_images(*code, *objects.front()); };
  if (util::any_of(objects, differs)) {
    for (const auto& [files, shared] : collisions_in(objects)) {
      results.push_back(explain(linked, *files.first, *files.second, shared));
    }
  }
}

}  // namespace smfit::verify
