#include "check/plans.hpp"

#include <algorithm>
#include <set>

#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::check {
namespace {

bool is_planned_for(const planned_target& target, capability gpu) {
  const auto asks_for_it = [gpu](const image& entry) {
    return entry.kind == image_kind::ptx && runs_on(entry, gpu);
  };
  return target.is_for(gpu) || util::any_of(target.entries, asks_for_it);
}

// A job that every requested GPU has a kernel for is one that the host code may count on.
bool leaves_a_job_undone(const planned_target& target, capability gpu) {
  return util::any_of(target.jobs, [&](const std::vector<image>& job) {
    const auto serves = [&job](capability each) { return loaded_image(job, each).has_value(); };
    return !serves(gpu) && util::all_of(target.requested, serves);
  });
}

// ops, libops.so.1, libops.a and ops.cpython-312-x86_64-linux-gnu.so are named for the target ops.
bool is_named_for(const std::string& file_name, const std::string& target) {
  return starts_with(file_name + '.', target + '.') ||
         starts_with(file_name + '.', "lib" + target + '.');
}

}  // namespace

intent intent_of(const planned_target& target, const std::vector<image>& images,
                 const std::vector<std::string>& parts, capability gpu) {
  const std::optional<image> loaded = loaded_image(images, gpu);
  if (!loaded) {
    return is_planned_for(target, gpu) ? intent::gap : intent::silent;
  }
  const auto stands_back = [&](const std::string& part) {
    const auto ahead = target.ahead.find(part);
    return ahead != target.ahead.end() && loaded_image(ahead->second, gpu);
  };
  return loaded->kind == image_kind::ptx && is_planned_for(target, gpu) &&
                 util::all_of(parts, stands_back)
             ? intent::stands_back
             : intent::launch;
}

std::string missing_code::sentence() const {
  const std::vector<capability> served = util::filtered(target->requested, [this](capability gpu) {
    return loaded_image(planned->intended, gpu).has_value();
  });
  return "target " + util::in_quotes(target->name) + " lacks code of " +
         util::join(planned->parts, present == 0 ? " and " : " or ") +
         (served.empty() ? "" : " for " + names_of(served)) + ": the plan has " +
         util::counted(planned->count, "module") + " with " + to_string(planned->images) +
         ", and " + std::to_string(present) + (present == 1 ? " is" : " are") + " there";
}

plan_match::plan_match(const std::vector<const kernel_table*>& tables) {
  for (const kernel_table* table : tables) {
    for (const module_set& set : table->sets()) {
      const bool is_planned_kind = !set.is_embedded && !set.is_device_link;
      present_[{set.asked_for, set.has_tile_code}] += is_planned_kind ? set.modules.size() : 0;
    }
  }
}

std::size_t plan_match::count(const std::vector<image>& images, bool of_tile_code) const {
  const auto entry = present_.find({images, of_tile_code});
  return entry != present_.end() ? entry->second : 0;
}

missing_code plan_match::count(const planned_target& target, const planned_modules& planned) const {
  return {&target, &planned, count(planned.images, false)};
}

void plan_match::take_those_present(const std::vector<planned_target>& plan) {
  for (const planned_target& target : plan) {
    const auto is_there = [&](const auto& planned) { return count(target, planned).present > 0; };
    if (util::any_of(target.modules, is_there)) {
      targets_.push_back(&target);
    }
  }
}

void plan_match::take_best_fits(const std::vector<planned_target>& plan,
                                const std::string& file_name) {
  std::set<std::vector<image>> explained;
  const auto take = [&](const planned_target& target) {
    targets_.push_back(&target);
    for (const planned_modules& planned : target.modules) {
      explained.insert(planned.images);
    }
  };
  for (const planned_target& target : plan) {
    if (is_named_for(file_name, target.name)) {
      take(target);
    }
  }
  for (;;) {
    // A target that is all there comes first, and then the one that explains most modules.
    const planned_target* best = nullptr;
    std::pair<bool, std::size_t> best_score;
    for (const planned_target& target : plan) {
      std::pair<bool, std::size_t> score{true, 0};
      for (const planned_modules& planned : target.modules) {
        const missing_code counted = count(target, planned);
        score.first = score.first && !counted.is_a_whole_part();
        if (explained.count(planned.images) == 0) {
          score.second += std::min(counted.present, planned.count);
        }
      }
      if (score.second > 0 && (best == nullptr || score > best_score)) {
        best = &target;
        best_score = score;
      }
    }
    if (best == nullptr) {
      return;
    }
    take(*best);
  }
}

std::vector<missing_code> plan_match::missing() const {
  std::vector<missing_code> shortfalls;
  for (const planned_target* target : targets_) {
    for (const planned_modules& planned : target->modules) {
      if (const missing_code counted = count(*target, planned); counted.present < planned.count) {
        shortfalls.push_back(counted);
      }
    }
  }
  return shortfalls;
}

bool plan_match::leaves_out(const module_set& set, capability gpu) const {
  std::size_t left_out = 0;
  for (const planned_target* target : targets_) {
    bool is_whole = true;
    std::size_t alike = 0;
    for (const planned_modules& planned : target->modules) {
      const intent meant = intent_of(*target, planned.intended, planned.parts, gpu);
      if (meant == intent::launch) {
        is_whole = is_whole && !count(*target, planned).is_a_whole_part();
      } else if (meant != intent::silent && planned.has_images(set.asked_for, set.has_tile_code)) {
        alike += planned.count;
      }
    }
    left_out += alike > 0 && is_whole && !leaves_a_job_undone(*target, gpu) ? alike : 0;
  }
  // Modules with the same images cannot be told apart, so one too many leaves the gap open for all.
  return !set.is_embedded && left_out > 0 && left_out >= count(set.asked_for, set.has_tile_code);
}

}  // namespace smfit::check
