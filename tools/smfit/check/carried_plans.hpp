// The plans that a built file carries, which tell its intended gaps from losses.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/plan_file/plan.hpp"

namespace smfit::check {

// How many modules a file has with each set of images, in plan_file::matching_form().
using module_counts = std::map<std::vector<image>, std::size_t>;

class carried_plans {
 public:
  // What is wrong with a plan, or with the file by that plan, is added to `notes`.
  carried_plans(const std::vector<std::string_view>& texts, const module_counts& present,
                std::vector<std::string>& notes);

  // The targets that the file has code of.
  std::vector<std::string> names() const;
  // How many modules with these images are not meant for the GPU.
  std::size_t gaps(const std::vector<image>& images, bool of_tile_code, capability gpu) const;

 private:
  const module_counts& present_;
  std::vector<plan_file::planned_target> targets_;
};

}  // namespace smfit::check
