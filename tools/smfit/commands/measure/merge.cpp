#include "commands/measure/merge.hpp"

#include <algorithm>
#include <optional>

#include "judgement/judge.hpp"

namespace smfit::measure {
namespace {

// What every toolkit accepts. Family source turns a plain target into a family one.
bool compiles_to(architecture pass, architecture target) {
  if (pass == target || pass.suffix == arch_suffix::a || target.gpu < pass.gpu) {
    return pass == target;
  }
  const bool same_major = pass.gpu.major == target.gpu.major;
  if (pass.suffix == arch_suffix::f) {
    return target.suffix != arch_suffix::none && runs_on({image_kind::cubin, pass}, target.gpu);
  }
  return same_major || target.suffix != arch_suffix::f;
}

class merger {
 public:
  merger(const std::vector<image>& images, const merge_facts& facts, merging allowed)
      : own_(images), now_(images), facts_(facts), allowed_(allowed) {}

  std::vector<image> result() {
    for (std::size_t at = 0; at < own_.size(); ++at) {
      use_lowest_pass(at);
    }
    for (std::size_t higher = 0; higher < own_.size(); ++higher) {
      for (std::size_t lower = 0; lower < higher && !drop_twin(lower, higher); ++lower) {
      }
    }
    for (std::size_t at = 0; at < own_.size(); ++at) {
      return_to_own_pass(at);
    }
    return now_;
  }

 private:
  bool same_program(architecture one, architecture other) const {
    const auto end = facts_.programs.end();
    const auto first = facts_.programs.find(one);
    const auto second = facts_.programs.find(other);
    return first != end && second != end && first->second == second->second;
  }

  bool is_built(const image& code) const {
    return std::find(now_.begin(), now_.end(), code) != now_.end();
  }

  // Takes the list if each GPU then loads the replacement of what it loaded before.
  bool accept(const std::vector<image>& proposed) {
    std::vector<capability> gpus = named_gpus(own_);
    const std::vector<capability> known = known_gpus();
    gpus.insert(gpus.end(), known.begin(), known.end());
    gpus.push_back(judgement::later_gpus);
    for (const capability gpu : gpus) {
      if (const std::optional<image> before = loaded_image(own_, gpu)) {
        const auto index = std::find(own_.begin(), own_.end(), *before) - own_.begin();
        if (loaded_image(proposed, gpu) != proposed[static_cast<std::size_t>(index)]) {
          return false;
        }
      }
    }
    now_ = proposed;
    return true;
  }

  // nvcc refuses some pairs of cubins for one GPU, by their suffixes and sources.
  bool is_only_cubin_for_its_gpu(std::size_t at) const {
    return own_[at].kind == image_kind::cubin &&
           std::count_if(own_.begin(), own_.end(), [&](const image& code) {
             return code.kind == image_kind::cubin && code.arch.gpu == own_[at].arch.gpu;
           }) == 1;
  }

  bool may_take_pass(std::size_t at, const image& proposed) const {
    if (own_[at].kind == image_kind::ptx) {
      return allowed_ == merging::everything || is_built(proposed);
    }
    return allowed_ != merging::repeats_only && compiles_to(proposed.source, proposed.arch) &&
           (proposed.source.suffix == arch_suffix::none || is_only_cubin_for_its_gpu(at));
  }

  void use_lowest_pass(std::size_t at) {
    const image& own = own_[at];
    for (const auto& known : facts_.programs) {
      const architecture pass = known.first;
      std::vector<image> proposed = now_;
      proposed[at] = {own.kind, own.kind == image_kind::ptx ? pass : own.arch, pass};
      if (pass < own.source && same_program(pass, own.source) && may_take_pass(at, proposed[at]) &&
          accept(proposed)) {
        return;
      }
    }
  }

  // An `a` cubin without its suffix, so that it runs on the rest of its family.
  std::optional<image> widened(const image& code) const {
    if (code.arch.suffix != arch_suffix::a) {
      return code;
    }
    if (code.source.suffix == arch_suffix::none) {
      return image{code.kind, {code.arch.gpu}, code.source};
    }
    const architecture family{code.arch.gpu, arch_suffix::f};
    const architecture pass = code.source.suffix == arch_suffix::f ? code.source : family;
    return same_program(pass, code.source) ? std::optional(image{code.kind, family, pass})
                                           : std::nullopt;
  }

  bool drop_twin(std::size_t lower, std::size_t higher) {
    if (!is_only_cubin_for_its_gpu(lower) || !is_only_cubin_for_its_gpu(higher) ||
        now_[lower].arch.gpu != own_[lower].arch.gpu ||
        !same_program(own_[lower].source, own_[higher].source)) {
      return false;
    }
    const std::optional<image> kept = widened(now_[lower]);
    if (!kept || !runs_on(*kept, own_[higher].arch.gpu) ||
        !facts_.are_twins(kept->source, kept->arch, own_[higher].arch)) {
      return false;
    }
    std::vector<image> proposed = now_;
    proposed[lower] = proposed[higher] = *kept;
    return accept(proposed);
  }

  // Where the pass has to run anyway, another one gains nothing.
  void return_to_own_pass(std::size_t at) {
    const bool pass_runs = std::any_of(now_.begin(), now_.end(), [&](const image& code) {
      return code.source == own_[at].source;
    });
    if (pass_runs && std::count(now_.begin(), now_.end(), now_[at]) == 1) {
      std::vector<image> proposed = now_;
      proposed[at] = own_[at];
      accept(proposed);
    }
  }

  const std::vector<image>& own_;
  std::vector<image> now_;
  const merge_facts& facts_;
  merging allowed_;
};

}  // namespace

std::vector<image> replacements_for(const std::vector<image>& images, const merge_facts& facts,
                                    merging allowed) {
  return merger(images, facts, allowed).result();
}

}  // namespace smfit::measure
