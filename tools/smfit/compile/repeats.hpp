// Decides which images only repeat others. It runs nothing itself.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "compile/choices.hpp"

namespace smfit::compile {

// Whether the image at `lower`, made for `target`, has the code of the image at `higher`. The two
// are both cubins, or both PTX.
using twin_test = std::function<bool(std::size_t lower, architecture target, std::size_t higher)>;

// Returns for each image the one that takes its place, which may be itself. Every GPU that had code
// gets the same code, and keeps a cubin if it had one. Several `a` cubins become an `f` one.
std::vector<image> stand_ins_for(const std::vector<image>& images, const choices& chosen,
                                 const twin_test& are_twins);

// A source keeps all its images where its code may read which image a kernel was loaded from.
enum class keeps_images : unsigned char { no, relocatable, cub_or_thrust, reads_labels };

keeps_images reason_to_keep(bool is_relocatable, std::string_view host_text);

}  // namespace smfit::compile
