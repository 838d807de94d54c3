#include "commands/measure/survey.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "binary/bytes.hpp"
#include "commands/measure/merge.hpp"

namespace smfit::measure {
namespace {

bool is_cubs_probe_kernel(const std::string& name) {
  return name.find("3cub") != std::string::npos && name.find("11EmptyKernel") != std::string::npos;
}

bool has_only_idle_kernels(const ptx::program& code) {
  const std::size_t cubs_own = cub_use_in(code) == cub_use::none ? 0 : 1;
  return code.kernels.size() > cubs_own && code.idle_kernels == code.kernels.size();
}

std::string reason_to_keep(const source& file, cub_use cub) {
  if (std::any_of(file.images.begin(), file.images.end(),
                  [](const image& code) { return code.kind == image_kind::lto; })) {
    return "it is compiled for LTO";
  }
  if (cub == cub_use::own_namespace) {
    return "it has CUB in a wrapped namespace, which smfit cannot keep apart";
  }
  return file.is_relocatable ? "it is relocatable, and a device link of mixed passes breaks CUB"
                             : "";
}

// Where several `a` passes of a family give one program, the family's own pass may give it too.
// It is not needed if a plain one does.
void add_family_passes(const source& file, probe& asked, merge_facts& facts) {
  const std::vector<architecture> passes = file.passes();
  for (auto lowest = passes.begin(); lowest != passes.end(); ++lowest) {
    const architecture family{lowest->gpu, arch_suffix::f};
    const std::string program = facts.programs[*lowest];
    const auto is_member = [&](architecture pass) {
      return pass.suffix == arch_suffix::a && pass.gpu.major == family.gpu.major &&
             facts.programs[pass] == program;
    };
    const auto second = std::find_if(lowest + 1, passes.end(), is_member);
    if (std::find_if(passes.begin(), passes.end(), is_member) != lowest || second == passes.end()) {
      continue;
    }
    const auto stands_in = [&](architecture pass) {
      return pass.suffix == arch_suffix::none && facts.programs[pass] == program;
    };
    if (std::any_of(passes.begin(), lowest, stands_in)) {
      continue;
    }
    try {
      if (asked.program(family).digest() == program &&
          asked.assemble_both(family, family, *second).succeeds) {
        facts.programs[family] = program;
      }
    } catch (const compile_failure&) {
      // The source, or a toolkit before 12.9, has no such pass.
      continue;
    }
  }
}

void measure_into(survey& found, const source& file, probe& asked) {
  merge_facts facts;
  cub_use cub = cub_use::none;
  for (const architecture pass : file.passes()) {
    const ptx::program& code = asked.program(pass);
    const std::string digest = facts.programs[pass] = code.digest();
    const auto group = std::find_if(found.programs.begin(), found.programs.end(), [&](auto& each) {
      return facts.programs[each.front()] == digest;
    });
    (group == found.programs.end() ? found.programs.emplace_back() : *group).push_back(pass);
    if (has_only_idle_kernels(code)) {
      found.idle.push_back(pass);
    }
    cub = std::max(cub, cub_use_in(code));
  }
  found.cpu_seconds = asked.mean_cpu_seconds();
  found.outcome.has_cub = cub != cub_use::none;
  found.kept_because = reason_to_keep(file, cub);
  if (!found.kept_because.empty()) {
    return;
  }

  // One answer serves all passes with that program.
  std::map<std::tuple<std::string, capability, capability>, bool> answers;
  facts.are_twins = [&](architecture pass, architecture lower, architecture higher) {
    const auto [answer, is_new] =
        answers.try_emplace({facts.programs[pass], lower.gpu, higher.gpu});
    if (is_new) {
      answer->second = asked.assemble_both(pass, lower, higher).gives_twins;
    }
    return answer->second;
  };
  record& outcome = found.outcome;
  add_family_passes(file, asked, facts);
  outcome.merged = replacements_for(file.images, facts, merging::everything);
  outcome.pruned = replacements_for(file.images, facts, merging::repeats_only);
  if (outcome.replaces_anything()) {
    outcome.inputs = asked.inputs(outcome.passes_relied_on());
  }
}

}  // namespace

cub_use cub_use_in(const ptx::program& code) {
  cub_use use = cub_use::none;
  for (const auto& kernel : code.kernels) {
    if (is_cubs_probe_kernel(kernel.first)) {
      use = std::max(use, binary::starts_with(kernel.first, "_ZN3cub") ? cub_use::usual_namespace
                                                                       : cub_use::own_namespace);
    }
  }
  return use;
}

survey survey_of(const source& file, probe& asked) {
  survey unmerged;
  unmerged.outcome.target = file.target;
  unmerged.outcome.images = unmerged.outcome.merged = unmerged.outcome.pruned = file.images;
  try {
    survey found = unmerged;
    measure_into(found, file, asked);
    return found;
  } catch (const compile_failure& problem) {
    unmerged.failure = problem.what();
    unmerged.cpu_seconds = asked.mean_cpu_seconds();
    return unmerged;
  }
}

}  // namespace smfit::measure
