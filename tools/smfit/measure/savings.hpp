// Estimates what a build would save, by the times that its steps have taken.
#pragma once

#include <cstddef>
#include <vector>

#include "measure/survey.hpp"
#include "util/ranges.hpp"

namespace smfit::measure {

inline double time_for(const step_costs& costs, std::size_t passes,
                       const std::vector<image>& images) {
  return costs.host + (static_cast<double>(passes) * (costs.front_end + costs.optimizer)) +
         (static_cast<double>(cubins_in(images)) * costs.assembler);
}

struct build_work {
  std::size_t passes = 0;
  std::size_t images = 0;
  double time = 0;

  void add(const step_costs& costs, std::size_t more_passes,
           const std::vector<image>& more_images) {
    passes += more_passes;
    images += util::sorted(more_images).size();
    time += time_for(costs, more_passes, more_images);
  }
};

struct savings {
  build_work before;
  // This is the work under MEASURED with a file.
  build_work after;
  // This is the time if each source declares the ARCHS that its survey suggests.
  double time_with_archs = 0;

  void add(const survey& surveyed) {
    const source& file = *surveyed.file;
    before.add(surveyed.costs, file.passes().size(), file.images);
    after.add(surveyed.costs, surveyed.leading_passes().size(), surveyed.stand_ins);
    const std::size_t declared = surveyed.archs().size();
    time_with_archs +=
        time_for(surveyed.costs, declared > 0 ? declared : file.passes().size(), file.images);
  }
  double ratio_of(double time) const { return before.time > 0 ? time / before.time : 1; }
};

}  // namespace smfit::measure
