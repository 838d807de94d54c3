// What compiling a source once has told of it, and spares the next compile of the same text.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "smfit/arch.hpp"

namespace smfit::compile {

// The ways in which an object may differ from nvcc's.
struct choices {
  bool shares = false;
  bool across_10 = false;
  bool drops_repeats = false;
};

// MEASURED makes these choices, and `smfit measure` shows what they save.
inline constexpr choices as_measured{true, false, true};

// Whether the PTX of one architecture may serve the other. Below 7.0 PTX asks for another
// scheduling of threads, and from 10.0 on nvcc has another optimizer.
inline bool may_share(architecture one, architecture other, const choices& chosen) {
  const auto on_one_side = [&](int major) {
    return (one.gpu.major < major) == (other.gpu.major < major);
  };
  return on_one_side(7) && (chosen.across_10 || on_one_side(10));
}

struct findings {
  // All passes, in groups that have one program. Both are in numeric order.
  std::vector<std::vector<architecture>> programs;
  // In each pair, the first architecture's cubin has the machine code of the second's.
  std::vector<std::pair<architecture, architecture>> twins;
  // No pass and no run of ptxas has given a warning.
  bool is_quiet = true;

  // Returns the pass whose PTX this one gets.
  architecture leader_of(architecture pass, const choices& chosen) const {
    for (const std::vector<architecture>& group : programs) {
      if (std::find(group.begin(), group.end(), pass) != group.end()) {
        return *std::find_if(group.begin(), group.end(),
                             [&](architecture other) { return may_share(other, pass, chosen); });
      }
    }
    return pass;
  }
};

}  // namespace smfit::compile
