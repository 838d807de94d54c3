#include "check/verify/verify.hpp"

#include "check/verify/link.hpp"
#include "util/ranges.hpp"

namespace smfit::verify {

results check_link(const request& asked) {
  const auto plan = plan_file::read_plan_file(asked.plan_path, asked.configuration);
  const plan_file::planned_target* target = plan_file::find_target(plan, asked.target);
  if (target == nullptr) {
    throw util::error("the plan has no such target");
  }
  const binary::unpacker images(asked.cuobjdump);
  link linked(asked.listing_path, plan, *target, images);
  findings blamed;
  find_lost_code(linked, blamed);
  const auto is_warning = [](const auto& entry) { return entry.first == blame::warning; };
  if (linked.has_lost_fatbins() && util::all_of(blamed, is_warning)) {
    throw util::error(binary::lost_fatbin);
  }
  find_shared_launchers(linked, blamed);
  find_calls_of_left_out_kernels(linked, blamed);
  try {
    if (!asked.allows_mixed_link) {
      find_cub_in_a_mixed_link(linked, blamed);
    }
  } catch (const binary::missing_tool& problem) {
    blamed.push_back(
        {blame::dependency,
         {"", std::string("its calls of CUB cannot be checked: ") + problem.what() + '.'}});
  }
  results outcome;
  for (const auto& [whose, finding] : blamed) {
    const bool fails = whose >= (asked.is_unasked ? blame::own_images : blame::dependency);
    (fails ? outcome.failures : outcome.warnings).push_back(finding);
  }
  return outcome;
}

}  // namespace smfit::verify
