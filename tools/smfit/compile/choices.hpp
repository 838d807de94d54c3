// A user's choices let an object differ from nvcc's, where its passes or cubins repeat others.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "smfit/arch.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::compile {

struct choices {
  bool shares = false;
  bool across_10 = false;
  bool drops_repeats = false;

  std::string as_key() const {
    return {shares ? 's' : '-', across_10 ? 'a' : '-', drops_repeats ? 'd' : '-'};
  }
};

// MEASURED makes these choices, and `smfit measure` shows what they save.
inline constexpr choices as_measured{true, false, true};

// Whether the PTX of one architecture may serve the other. Below 7.0 PTX asks for another
// scheduling of threads, and from 10.0 on nvcc has another optimizer.
inline bool may_share(architecture first, architecture second, const choices& chosen) {
  const auto on_one_side = [&](int major) {
    return (first.gpu.major < major) == (second.gpu.major < major);
  };
  return on_one_side(7) && (chosen.across_10 || on_one_side(10));
}

// These are the repeats that one compile of a text has shown. They spare the next one its
// comparing.
struct known_repeats {
  // Every pass is in the group of those that have its program. Groups and passes are in numeric
  // order.
  std::vector<std::vector<architecture>> programs;
  // In each pair, the first architecture's cubin has the machine code of the second's.
  std::vector<std::pair<architecture, architecture>> twins;
  // No pass and no run of ptxas has given a warning.
  bool is_quiet = true;

  // Returns the pass whose PTX this one gets.
  architecture leader_of(architecture pass, const choices& chosen) const {
    for (const std::vector<architecture>& group : programs) {
      if (util::contains(group, pass)) {
        return *std::find_if(group.begin(), group.end(),
                             [&](architecture lower) { return may_share(lower, pass, chosen); });
      }
    }
    return pass;
  }
};

}  // namespace smfit::compile
