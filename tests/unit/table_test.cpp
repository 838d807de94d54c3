// The table of a file that is made of PTX in memory, and what a plan means for a GPU.
#include "check/table.hpp"

#include <gtest/gtest.h>

#include <string>

#include "check/plans.hpp"
#include "formats/binary/embedded.hpp"

namespace smfit::check {
namespace {

constexpr capability turing{7, 5};
constexpr capability ampere{8, 0};
constexpr capability hopper{9, 0};

TEST(kernel_table, a_kernel_launches_only_from_an_image_that_holds_it) {
  const std::string older = ".version 8.0\n.target sm_80\n.entry always() {}\n";
  const std::string newer = ".version 8.0\n.target sm_90\n.entry always() {}\n.entry fp8() {}\n";
  built_file file;
  file.modules = {binary::module_of_ptx(older).value_or(cuda_module())};
  file.modules[0].images.push_back(
      binary::module_of_ptx(newer).value_or(cuda_module()).images.at(0));

  const kernel_table table(file, unpacker(), {turing, ampere, hopper}, depth::kernels);
  const module_set& set = table.sets().at(0);
  const kernel_row& always = set.modules.at(0).kernels.at(0);
  const kernel_row& fp8 = set.modules.at(0).kernels.at(1);
  EXPECT_EQ(table.on(set, always, turing).outcome, verdict::none);
  EXPECT_EQ(table.on(set, always, ampere).outcome, verdict::jit);
  EXPECT_EQ(table.on(set, fp8, ampere).lack, lack_of_code::not_in_image);
  EXPECT_EQ(table.on(set, fp8, hopper).outcome, verdict::jit);
}

TEST(intent_of, tells_a_meant_gap_from_a_gpu_outside_the_plan) {
  planned_target target;
  target.requested = {ampere, hopper};
  const std::vector<image> own = parse_images("9.0a").images;
  const std::vector<image> fallback = parse_images("8.0+PTX").images;
  target.ahead["generic"] = own;
  EXPECT_EQ(intent_of(target, own, {"hopper"}, hopper), intent::launch);
  EXPECT_EQ(intent_of(target, own, {"hopper"}, ampere), intent::gap);
  EXPECT_EQ(intent_of(target, own, {"hopper"}, turing), intent::silent);
  EXPECT_EQ(intent_of(target, fallback, {"generic"}, hopper), intent::stands_back);
}

}  // namespace
}  // namespace smfit::check
