// What a measurement saves.
#pragma once

#include <cstddef>
#include <vector>

#include "cli/measure/survey.hpp"
#include "util/sorted.hpp"

namespace smfit::measure {

struct build_work {
  std::size_t passes = 0;
  std::size_t images = 0;
  // An estimate, of which only ratios have a meaning.
  double time = 0;

  void add(std::size_t own_passes, const std::vector<image>& listed, double seconds_a_pass) {
    // Against a pass, as measured on ggml.
    constexpr double cost_of_host_code = 0.6;
    constexpr double cost_of_cubin = 0.4;
    double cost = cost_of_host_code + static_cast<double>(own_passes);
    for (const image& code : util::sorted(listed)) {
      cost += code.kind == image_kind::cubin ? cost_of_cubin : 0;
      ++images;
    }
    passes += own_passes;
    time += cost * seconds_a_pass;
  }
};

struct savings {
  build_work before;
  build_work after;

  void add(const source& file, const survey& found) {
    before.add(file.passes().size(), file.images, found.cpu_seconds);
    after.add(found.leading_passes(file).size(), found.stand_ins, found.cpu_seconds);
  }
  double time_ratio() const { return before.time > 0 ? after.time / before.time : 1; }
};

}  // namespace smfit::measure
