// The tokens of C++ and PTX, and what can be told of a kernel from its PTX.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "formats/ptx/idle.hpp"
#include "program/wide_names.hpp"
#include "util/tokens.hpp"

namespace smfit {
namespace {

TEST(take_token, passes_over_comments_and_keeps_strings_whole) {
  std::string_view text = "a.b /* c */ \"d // e\" // f\n(g) /* open";
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    tokens.push_back(util::take_token(text, "."));
  }
  EXPECT_EQ(tokens, (std::vector<std::string_view>{"a.b", "\"d // e\"", "(", "g", ")", ""}));
}

bool is_idle(const std::string& body) {
  const std::string text =
      ".extern .func (.param .b32 r) vprintf(.param .b64 a);\n"
      ".func stop();\n"
      ".entry k(.param .u64 p) .pragma \"nounroll\"; {\n.reg .b32 %r<2>;\n.loc 1 2 3\n" +
      body + "\n}\n.func stop() { call.uni (retval0), vprintf, (param0); trap; ret; }";
  return ptx::idleness_of_kernels(text).at("k");
}

TEST(idleness_of_kernels, a_kernel_that_writes_only_its_stack_is_idle) {
  EXPECT_TRUE(is_idle("ret;"));
  EXPECT_TRUE(is_idle("ld.param.u64 %rd1, [p]; st.local.u32 [%rd2], %r1; st.u32 [%SP+8], 1; ret;"));
  EXPECT_FALSE(is_idle("st.global.u32 [%rd1], %r1; ret;"));
  EXPECT_FALSE(is_idle("st.shared::cta.u32 [%r1], %r1; ret;"));
  EXPECT_FALSE(is_idle("call.uni (retval0), vprintf, (param0); ret;"));
  EXPECT_FALSE(is_idle("call.uni elsewhere, (); ret;"));
}

TEST(idleness_of_kernels, a_kernel_is_idle_if_every_path_traps) {
  const std::string store = "st.global.u32 [%rd1], %r1;";
  EXPECT_TRUE(is_idle(store + "{ call.uni stop, (); } ret;"));
  EXPECT_TRUE(is_idle("@!%p1 bra $L1;" + store + "$L1: trap; ret;"));
  EXPECT_FALSE(is_idle(store + "@%p1 bra $L1; trap; $L1: ret;"));
  EXPECT_FALSE(is_idle(store + "@%p1 trap; ret;"));
  EXPECT_FALSE(is_idle(store + "@%p1 exit; trap;"));
  EXPECT_FALSE(is_idle("$L1:" + store + "@%p1 bra $L1; trap;"));
}

TEST(wide_name_in_a_decltype, follows_declarations_and_not_mere_uses) {
  const std::string wide =
      "struct u { unsigned __int128 native; u(unsigned __int128 v) : native(v) {}\n"
      "u times(long rhs) const { u y; y.native = native * rhs; return y; } };\n";
  EXPECT_EQ(program::wide_name_in_a_decltype(wide + "decltype(u().times(rhs), y) a;"), "");
  EXPECT_EQ(program::wide_name_in_a_decltype(wide + "decltype(u::native) a;"), "native");
  EXPECT_EQ(
      program::wide_name_in_a_decltype(wide + "auto f(u x) { return x.native; } decltype(f(0)) a;"),
      "f");
}

}  // namespace
}  // namespace smfit
