#include "program/program.hpp"

#include <gtest/gtest.h>

#include "program/attributes.hpp"
#include "util/digest.hpp"

namespace smfit::program {
namespace {

std::string key_of(const std::string& witness, const std::string& source = "") {
  return identity_of({witness, "", source}, purpose::storing).key;
}

TEST(Digest, ItIsBlake2b) {
  EXPECT_EQ(util::digest_of("abc"),
            "bddd813c634239723171ef3fee98579b94964e3bb1cb3e427262c8c068d52319");
  EXPECT_EQ(util::digest().append(std::string(100, 'x')).append(std::string(156, 'x')).text(),
            "cb9d468022b930d52da4d9b0226ef9c997e0acc119eeb08afefb8219bc53972b");
  EXPECT_NE(util::digest().add("ab").add("c").text(), util::digest().add("a").add("bc").text());
}

TEST(Key, ItFollowsTypesThroughPointersAndTypedefs) {
  const std::string kernel = "typedef struct s *p; __global__ void k(p x){x->a = 1;}";
  EXPECT_NE(key_of("struct s {int a;};" + kernel), key_of("struct s {long a;};" + kernel));
  EXPECT_NE(key_of("#pragma pack(1)\nstruct s {int a;};\n#pragma pack()\n" + kernel),
            key_of("struct s {int a;};" + kernel));
  EXPECT_EQ(key_of("struct t {int a;}; struct s {int a;};" + kernel),
            key_of("struct s {int a;};" + kernel));
}

TEST(Key, AVariableNamedLikeATypedefIsNotThatType) {
  const std::string types = "typedef int a; typedef int b; void f(int a, int b)";
  EXPECT_NE(key_of(types + "{g(a);}"), key_of(types + "{g(b);}"));
}

TEST(Key, AnEnumeratorCountsByItsValue) {
  const std::string kernel = "__global__ void k(int* p){*p = b;}";
  EXPECT_EQ(key_of("enum e {a, b, c};" + kernel), key_of("enum e {b = 1, z, y};" + kernel));
  EXPECT_NE(key_of("enum e {a = (-3), b};" + kernel), key_of("enum e {a = (-4), b};" + kernel));
  EXPECT_NE(key_of("enum e {b = (1+1)};" + kernel), key_of("enum e {b = (1+2)};" + kernel));
}

TEST(Key, MadeUpNamesAreNumberedUnlessTheSourceSpellsThem) {
  const auto kernel = [](const std::string& one, const std::string& two) {
    return "void f(){int " + one + "; int " + two + "; g(" + one + ");}";
  };
  EXPECT_EQ(key_of(kernel("__T1", "__T2")), key_of(kernel("__T8", "__T5")));
  EXPECT_NE(key_of(kernel("__T1", "__T2"), "__T1"), key_of(kernel("__T8", "__T5"), "__T1"));
}

TEST(Key, TheOrderOfUsedStringsCounts) {
  const std::string one = "static const char __T1[2] = \"a\";";
  const std::string two = "static const char __T2[2] = \"b\";";
  EXPECT_NE(key_of(one + two + "void f(){g(__T1, __T2);}"),
            key_of(two + one + "void f(){g(__T1, __T2);}"));
  EXPECT_EQ(key_of(one + two + "void f(){g(__T1);}"), key_of(one + "void f(){g(__T1);}"));
}

TEST(Attributes, OnlyAThirdLaunchBoundRaisesADoubt) {
  const auto is_in_doubt = [](const std::string& bounds) {
    return unseen_attributes("void __attribute__((launch_bounds(" + bounds + "))) k() {}", "k")
        .doubt.has_value();
  };
  for (const char* bounds :
       {"f<A, B, C>::n", "f<A, g<B, C>>::n, v<D, E>", "max(a, b, c), 1", "f<A, B>(), 2"}) {
    EXPECT_FALSE(is_in_doubt(bounds)) << bounds;
  }
  for (const char* bounds :
       {"f<A, B>::n, 1, c", "a < b, 1, c > d", "a < b ? 1 : 2, 1, c >::d", "a << 2, 1, c >> 1"}) {
    EXPECT_TRUE(is_in_doubt(bounds)) << bounds;
  }
}

TEST(Lines, OnlyTheFirstDigestIgnoresWhereCodeStands) {
  const text_digests here = digests_of("# 1 \"a.h\"\nint a;\n");
  const text_digests lower = digests_of("# 1 \"macros.h\"\n\n# 7 \"a.h\"\nint a;\n");
  EXPECT_EQ(here.code, lower.code);
  EXPECT_EQ(here.files, lower.files);
  EXPECT_NE(here.line_numbers, lower.line_numbers);
  EXPECT_NE(here.code, digests_of("# 1 \"a.h\" 3\nint a;\n").code);
}

}  // namespace
}  // namespace smfit::program
