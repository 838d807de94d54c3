// The names of kernels, the patterns of a policy, and the rules that they lead to.
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "check/policy/rule_finder.hpp"
#include "util/ranges.hpp"

namespace smfit::policy {
namespace {

TEST(kernel_names, go_from_the_widest_to_the_narrowest) {
  const binary::kernel_names names = binary::names_of_kernel("_ZN3ops4gemmILi8EEEvPi");
  EXPECT_EQ(names.bare, "ops::gemm");
  EXPECT_EQ(names.instance, "ops::gemm<8>");
  EXPECT_EQ(names.full, "ops::gemm<8>(int*)");
}

TEST(kernel_names, leave_out_the_version_of_cub) {
  EXPECT_EQ(binary::names_of_kernel("_ZN3cub17CUB_200700_800_NS4sortIiEEvPT_").full,
            "cub::sort<int>(int*)");
}

TEST(kernel_names, leave_out_the_id_of_a_module) {
  EXPECT_EQ(binary::names_of_kernel("_ZN19_GLOBAL__N__1a2b_a_4initEv").bare,
            "(anonymous namespace)::init");
}

TEST(pattern_set, finds_what_trying_each_pattern_finds) {
  std::mt19937 chance(1);  // NOLINT: the seed is fixed so that a failure can be repeated.
  const auto text_of = [&chance](std::string_view letters) {
    std::string text(1 + (chance() % 9), ' ');
    for (char& letter : text) {
      letter = letters[chance() % letters.size()];
    }
    return text;
  };
  std::vector<std::string> patterns(300);
  pattern_set set;
  for (std::size_t id = 0; id < patterns.size(); ++id) {
    set.add(patterns[id] = text_of("aaabbb*?"), id);
  }
  for (int round = 0; round < 300; ++round) {
    const std::string text = text_of("ab");
    std::vector<std::size_t> expected;
    for (std::size_t id = 0; id < patterns.size(); ++id) {
      expected.insert(expected.end(), matches(patterns[id], text) ? 1 : 0, id);
    }
    std::vector<std::size_t> ids;
    set.find(text, ids);
    ASSERT_EQ(util::sorted(ids), expected) << text;
  }
}

TEST(pattern_set, matches_a_file_after_any_slash_unless_the_pattern_starts_with_one) {
  pattern_set set;
  set.add("lib.so", 0);
  set.add("/lib.so", 1);
  EXPECT_EQ(set.find_file("lib.so"), (std::vector<std::size_t>{0, 1}));
  EXPECT_EQ(set.find_file("pkg/lib.so"), std::vector<std::size_t>{0});
  EXPECT_TRUE(set.find_file("mylib.so").empty());
}

std::size_t rules_that_name(const std::string& words, const std::string& symbol) {
  const policy rules = parse_policy("smfit-policy 2\ngap 8.0 in a.so " + words, "test");
  const check::module_row module{0, std::nullopt, 0, true, {{symbol}, {"_Z6hopperv"}}};
  rule_finder finder(rules);
  finder.of_file("a.so");
  return finder.of_kernel(module, symbol).size();
}

TEST(rule_finder, takes_a_star_in_a_name_for_itself) {
  EXPECT_EQ(rules_that_name("kernel gemm(int*)", "_Z4gemmPi"), 1U);
  EXPECT_EQ(rules_that_name("kernel gemm(int*)", "_Z4gemmPiPf"), 0U);
  EXPECT_EQ(rules_that_name("kernels gemm(int*)", "_Z4gemmPiPf"), 1U);
}

TEST(rule_finder, takes_a_copy_only_beside_its_neighbour) {
  EXPECT_EQ(rules_that_name("kernel gemm beside hopper", "_Z4gemmPi"), 1U);
  EXPECT_EQ(rules_that_name("kernel gemm beside ampere", "_Z4gemmPi"), 0U);
}

TEST(gpu_choice, only_with_a_plus_accepts_no_later_gpu) {
  const gpu_choice gpus = parse_policy("smfit-policy 2\nonly RTX 4090+ in a", "test").rules[0].gpus;
  EXPECT_TRUE(gpus.has({8, 6}));
  for (const capability gpu : {capability{8, 9}, capability{10, 0}, check::later_gpus}) {
    EXPECT_FALSE(gpus.has(gpu)) << to_string(gpu);
  }
}

}  // namespace
}  // namespace smfit::policy
