// Decides which images can stand in for a source's own. It runs nothing itself.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "smfit/arch.hpp"

namespace smfit::measure {

struct merge_facts {
  // A digest for each pass that may be used. Equal ones are the same program.
  std::map<architecture, std::string> programs;
  // Whether the pass gives the same machine code for both targets.
  std::function<bool(architecture pass, architecture lower, architecture higher)> are_twins;
};

enum class merging : unsigned char {
  everything,
  // For sccache, which takes one cubin from a pass: images only go.
  repeats_only,
};

// For each image, the one that takes its place. Every GPU that had code gets the same program, and
// keeps a cubin if it had one.
std::vector<image> replacements_for(const std::vector<image>& images, const merge_facts& facts,
                                    merging allowed);

}  // namespace smfit::measure
