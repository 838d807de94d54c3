#include "check/carried_plans.hpp"

#include <algorithm>

#include "util/error.hpp"
#include "util/sorted.hpp"
#include "util/text.hpp"

namespace smfit::check {
namespace {

std::size_t count_in(const module_counts& present, const plan_file::planned_modules& planned) {
  const auto found = present.find(planned.images);
  return found != present.end() ? found->second : 0;
}

bool lacks_a_part(const module_counts& present, const plan_file::planned_modules& planned) {
  return count_in(present, planned) + planned.smallest_part <= planned.count;
}

// A job that every requested GPU has a kernel for is one that the host code may count on.
bool leaves_a_job_undone(const plan_file::planned_target& target, capability gpu) {
  return std::any_of(target.jobs.begin(), target.jobs.end(), [&](const std::vector<image>& job) {
    const auto serves = [&job](capability each) { return loaded_image(job, each).has_value(); };
    return !serves(gpu) && std::all_of(target.requested.begin(), target.requested.end(), serves);
  });
}

bool is_meant_for(const plan_file::planned_target& target, capability gpu) {
  const auto asks_for_it = [gpu](const image& entry) {
    return entry.kind == image_kind::ptx && runs_on(entry, gpu);
  };
  return (target.is_for(gpu) ||
          std::any_of(target.entries.begin(), target.entries.end(), asks_for_it)) &&
         !leaves_a_job_undone(target, gpu);
}

// A fallback's PTX also runs on the GPUs of the kernels ahead of it, where nothing launches it.
bool is_launched_on(const plan_file::planned_target& target,
                    const plan_file::planned_modules& planned, capability gpu) {
  const auto stands_back = [&](const std::string& part) {
    const auto ahead = target.ahead.find(part);
    return ahead != target.ahead.end() && loaded_image(ahead->second, gpu);
  };
  const auto loaded = loaded_image(planned.intended, gpu);
  return loaded && (loaded->kind != image_kind::ptx ||
                    !std::all_of(planned.parts.begin(), planned.parts.end(), stands_back));
}

}  // namespace

carried_plans::carried_plans(const std::vector<std::string_view>& texts,
                             const module_counts& present, std::vector<std::string>& notes)
    : present_(present) {
  for (const std::string_view text : util::sorted(texts)) {
    try {
      for (plan_file::planned_target& target : plan_file::read_plan(text)) {
        const auto is_there = [&](const auto& planned) { return count_in(present, planned) > 0; };
        // A link may take an archive's plan and none of its code.
        if (std::any_of(target.modules.begin(), target.modules.end(), is_there)) {
          targets_.push_back(std::move(target));
        }
      }
    } catch (const util::error& problem) {
      notes.push_back(std::string("It is judged without the plan that it carries: ") +
                      problem.what() + '.');
    }
  }
  for (const plan_file::planned_target& target : targets_) {
    for (const plan_file::planned_modules& planned : target.modules) {
      if (lacks_a_part(present, planned)) {
        notes.push_back("By the plan that it carries, target " + util::in_quotes(target.name) +
                        " lacks code of " + util::join(planned.parts, " or ") + '.');
      }
    }
  }
}

std::vector<std::string> carried_plans::names() const {
  std::vector<std::string> all;
  all.reserve(targets_.size());
  for (const plan_file::planned_target& target : targets_) {
    all.push_back(target.name);
  }
  return util::sorted(std::move(all));
}

std::size_t carried_plans::gaps(const std::vector<image>& images, bool of_tile_code,
                                capability gpu) const {
  const std::vector<image> form = plan_file::matching_form(images);
  std::size_t count = 0;
  for (const plan_file::planned_target& target : targets_) {
    bool is_whole = true;
    std::size_t own = 0;
    for (const plan_file::planned_modules& planned : target.modules) {
      if (is_launched_on(target, planned, gpu)) {
        is_whole = is_whole && !lacks_a_part(present_, planned);
      } else if (planned.has_images(form, of_tile_code)) {
        own += planned.count;
      }
    }
    count += own > 0 && is_whole && is_meant_for(target, gpu) ? own : 0;
  }
  return count;
}

}  // namespace smfit::check
