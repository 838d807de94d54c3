// Holds tables against a plan, be it a plan file or the plan that a built file carries.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "check/table.hpp"
#include "formats/plan_file/plan.hpp"

namespace smfit::check {

using plan_file::planned_modules;
using plan_file::planned_target;

// An intent is what a plan means for some of its code on one GPU.
enum class intent : unsigned char {
  launch,
  // The code is a fallback whose PTX would run there, but a kernel ahead of it is launched.
  stands_back,
  gap,
  // The plan gives the code no image there, and is not for that GPU.
  silent,
};

// `images` and `parts` are those of a planned source, or of planned modules.
intent intent_of(const planned_target& target, const std::vector<image>& images,
                 const std::vector<std::string>& parts, capability gpu);

// Fewer modules are there than a plan has.
struct missing_code {
  const planned_target* target;
  const planned_modules* planned;
  std::size_t present;

  // With less than a part missing, a linker may have left out an archive's unused member.
  bool is_a_whole_part() const { return present + planned->smallest_part <= planned->count; }
  std::string sentence() const;
};

// A match pairs the modules that one link made with the plan's targets that they are the code of. A
// built file does not say which source a module came from, so modules are counted by their images.
class plan_match {
 public:
  explicit plan_match(const std::vector<const kernel_table*>& tables);

  // Takes each target that has any module there. A link may take an archive's plan without its
  // code.
  void take_those_present(const std::vector<planned_target>& plan);
  // Takes the targets that the file is named for, and then those that explain its other modules.
  void take_best_fits(const std::vector<planned_target>& plan, const std::string& file_name);

  const std::vector<const planned_target*>& targets() const { return targets_; }
  std::vector<missing_code> missing() const;
  // Whether the plan launches none of these modules on the GPU, and means it so.
  bool leaves_out(const module_set& set, capability gpu) const;

 private:
  missing_code count(const planned_target& target, const planned_modules& planned) const;
  std::size_t count(const std::vector<image>& images, bool of_tile_code) const;

  std::map<std::pair<std::vector<image>, bool>, std::size_t> present_;
  std::vector<const planned_target*> targets_;
};

}  // namespace smfit::check
