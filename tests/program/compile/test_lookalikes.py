"""Code that C spells alike or nearly so, and for which the witness might therefore be the same.

All variants of a group meet one store under --recheck, which fails where two have one key and
other PTX.
"""

import pytest

from support.measuring import BARE_START, PROVED, compile_with
from support.tools import in_ci

pytestmark = pytest.mark.build

INTEGERS = [
    *("long long", "__int128", "unsigned long long", "unsigned __int128", "long"),
    *("bool", "char", "signed char", "char8_t", "wchar_t", "int", "char16_t", "char32_t"),
]
ARITHMETIC = 'extern "C" __global__ void k(float* p) { @ a = p[0], b = p[1]; *p = a * a / b; }'
WIDE = "constexpr bool wide = @;\n"
KERNEL = 'extern "C" __global__ void k(int* p, float* f) { @ }'
MEMBER = """struct s { @; };
extern "C" __global__ void k(s* p, int* q) {
  *q = *(int*)&p[1].m; *(int*)&p->m = 1; q[1] = *(int*)&p[1].m;
}"""
CALLED = """extern "C" { __device__ __noinline__ @ { return *(int*)&x + 1; } }
extern "C" __global__ void k(int* p) { *p = (long)f; }"""
VARIABLE = """@;
extern "C" __global__ void k(int* p) { *p = ((const int*)&v)[*p]; p[1] = *(const int*)&v; }"""
# Each of these gives `picked` a type of 128 bits if `wide` is true, and no name of that type.
OVERLOADS = "template <bool> struct tag {}; long long pick(tag<false>); "
PICKS = {
    "function": OVERLOADS + "__int128 pick(tag<true>); using picked = decltype(pick(tag<wide>{}));",
    "trailing": OVERLOADS + "template <bool B> auto first() { return pick(tag<B>{}); } "
    "auto pick(tag<true>) -> __int128; using picked = decltype(first<wide>());",
    "member": "template <bool> struct box { long long m[1]; }; "
    "template <> struct box<true> { __int128 m[1]; }; using picked = decltype(+box<wide>::m[0]);",
    "alias": "template <bool> struct pick { using type = long long; }; "
    "template <> struct pick<true> { using type = __int128; }; "
    "using factor = pick<wide>::type; using picked = decltype(factor{} * 1);",
    "operator": "template <bool> struct tag {}; long long operator+(tag<false>); "
    "__int128 operator+(tag<true>); using picked = decltype(+tag<wide>{});",
}

GROUPS = {
    **{
        f"wide_by_decltype_of_{name}": (
            f"{WIDE}{text}\n{ARITHMETIC.replace('@', 'picked')}",
            ["false", "true"],
        )
        for name, text in PICKS.items()
    },
    "wide_integers": (ARITHMETIC, INTEGERS[:4]),
    "wide_branch": (
        WIDE
        + KERNEL.replace(
            "@",
            "if constexpr (wide) { __int128 a = *f; *f = a * a; } "
            "else { long long a = *f; *f = a * a; }",
        ),
        ["false", "true"],
    ),
    "wide_by_a_library": (
        "#include <type_traits>\n"
        + WIDE
        + ARITHMETIC.replace("@", "std::conditional_t<wide, __int128_t, long long>"),
        ["false", "true"],
    ),
    "wide_by_a_typedef": (
        "namespace n { typedef __int128 big; using small = long long; }\n"
        "struct u { __int128 big; long long small; };\n" + ARITHMETIC,
        ["n::big", "n::small", "long long", "decltype(u::big)", "decltype(u::small)"],
    ),
    "wide_by_a_template": (
        "namespace n { typedef __int128 big; }\n"
        "template <bool> struct pick { using type = long long; };\n"
        "template <> struct pick<true> { using type = n::big; };\n"
        "template <bool B> using picked = typename pick<B>::type;\n"
        + WIDE
        + ARITHMETIC.replace("@", "picked<wide>"),
        ["false", "true"],
    ),
    "wide_by_mode": (
        "typedef int t __attribute__((mode(@)));\n" + ARITHMETIC.replace("@", "t"),
        ["DI", "TI"],
    ),
    "integers": (ARITHMETIC, INTEGERS[4:]),
    "floats": (
        ARITHMETIC,
        [
            "float",
            "double",
            "long double",
            "_Float16",
            "__bf16",
            "__float128",
            "_Float128",
            "_Float64",
            "_Float32",
        ],
    ),
    "members": (
        MEMBER,
        [
            "int m",
            "const int m",
            "volatile int m",
            "mutable int m",
            "int* m",
            "int& m",
            "int* __restrict__ m",
            "int m[1]",
            "int s::*m",
            "long m",
            "decltype(nullptr) m",
            "void* m",
        ],
    ),
    "parameters": (
        CALLED,
        [
            f"int f({each})"
            for each in (
                "int* x",
                "int* const x",
                "int& x",
                "int&& x",
                "const int& x",
                "int x",
                "bool x",
                "char x",
                "int& __restrict__ x",
            )
        ],
    ),
    "variables": (
        VARIABLE,
        [
            "__device__ int v = 1",
            "__device__ const int v = 1",
            "__device__ constexpr int v = 1",
            "static __device__ int v = 1",
            "inline __device__ int v = 1",
            "extern __device__ const int v = 1",
            "__device__ constinit int v = 1",
            '__device__ int v asm("other") = 1',
            "struct s { int m; }; __device__ const s v{1}",
            "struct s { mutable int m; }; __device__ const s v{1}",
            "__device__ int v[2] = {1}",
            "__device__ int v[2] = {1, 0}",
            "__device__ int v[2]",
            "__device__ int v[2] = {}",
            '__device__ char v[] = "a\\0b"',
            '__device__ char v[] = "a\\0c"',
            '__device__ char16_t v[] = u"\\u0100"',
            '__device__ char16_t v[] = u"\\u0200"',
            '__device__ wchar_t v[] = L"\\U00010000"',
            '__device__ wchar_t v[] = L"\\U00020000"',
            "__device__ float v = 1e-45f",
            "__device__ float v = 3e-45f",
            "__device__ double v = 5e-324",
            "__device__ double v = 1e-323",
            '__device__ float v = __builtin_nanf("1")',
            '__device__ float v = __builtin_nanf("2")',
            "union u { int a; float b; }; __device__ u v = {.a = 1}",
            "union u { int a; float b; }; __device__ u v = {.b = 1}",
            "__device__ int w[4]; __device__ int* v = w + 1",
            "__device__ int w[4]; __device__ int* v = w + 2",
        ],
    ),
    "statements": (
        KERNEL,
        [
            "int a = *p; *p = a;",
            "volatile int a = *p; *p = a;",
            "int& a = *p; *f = a;",
            "int* a = p; *f = *a;",
            "alignas(64) int a[9]; a[*p] = 1; *p = a[p[1]];",
            "alignas(32) int a[9]; a[*p] = 1; *p = a[p[1]];",
            "const int a[3] = {1, 2, 3}; *p = a[*p];",
            "constexpr int a[3] = {1, 2, 3}; *p = a[*p];",
            "static const int a[3] = {1, 2, 3}; *p = a[*p];",
            "static constexpr int a[3] = {1, 2, 3}; *p = a[*p];",
            "switch (*p) { case 1 ... 3: *f = 1; }",
            "switch (*p) { case 1 ... 4: *f = 1; }",
            "*p = *p ?: 3;",
            "*p = *p ? *p : 3;",
            "while (*p) ++p;",
            "for (; *p;) ++p;",
            "*p = p[1] && p[2];",
            "*p = p[1] & p[2];",
            "*f = *f * f[1] + f[2];",
            "*f = (*f * f[1]) + f[2];",
            "*f += f[1] * f[2];",
            "*f = *f + (f[1] + f[2]);",
            "*f = (*f + f[1]) + f[2];",
            'asm("" : "+r"(*p));',
            'asm("" : "=r"(*p));',
            'asm volatile("// %0" :: "n"(1));',
            'asm volatile("// %0" :: "n"(2));',
            'static constexpr char t[] = "a"; asm volatile("// %0" :: "C"(t));',
            'static constexpr char t[] = "b"; asm volatile("// %0" :: "C"(t));',
            "*p = __builtin_constant_p(*p);",
            "*p = __builtin_expect_with_probability(*p, 1, 0.5);",
            "*p = __builtin_bit_cast(int, *f);",
            "*p = *(int*)f;",
            *(f"__nv_atomic_add(p, 1, {order}, {scope});" for order in (0, 3) for scope in (1, 3)),
            '_Pragma("unroll 1") for (int i = 0; i < *p; ++i) f[i] = 1;',
            '_Pragma("unroll") for (int i = 0; i < *p; ++i) f[i] = 1;',
            "for (int i = 0; i < *p; ++i) f[i] = 1;",
            '_Pragma("unroll 2") while (*p) *p++ = 0;',
            '_Pragma("unroll 4") while (*p) *p++ = 0;',
            '_Pragma("unroll 2") do *f++ = 0; while (--*p);',
            '_Pragma("unroll 4") do *f++ = 0; while (--*p);',
            'int a[8]{}; _Pragma("unroll 1") for (int v : a) f[v + *p] += 1;',
            'int a[8]{}; _Pragma("unroll 8") for (int v : a) f[v + *p] += 1;',
        ],
    ),
}


@pytest.mark.parametrize("group", in_ci(GROUPS, *(name for name in GROUPS if "wide" in name)))
@pytest.mark.parametrize("cuda", in_ci(PROVED, "13.0"))
def test_one_key_never_has_two_results(tmp_path, cuda, group):
    text, variants = GROUPS[group]
    flags = ("-std=c++20", "-w", "-rdc=true")
    accepted, refuted = [], []
    for variant in variants:
        (tmp_path / "a.cu").write_text(
            f"{BARE_START}int names_the_module;\n{text.replace('@', variant)}"
        )
        images = "10.0-virtual" if group == "floats" and cuda >= "12.8" else "9.0-virtual"
        result = compile_with(tmp_path, ["--recheck"], "a", images, *flags, cuda=cuda)
        accepted += [variant] * (result.status == 0)
        refuted += [variant] * ("another result" in result.err)
    assert (refuted, len(accepted) >= 2) == ([], True)
