"""Attributes, pragmas, types and constants, of which the witness leaves some out."""

import pytest

from support.measuring import BARE_START, PROVED, compile_with, compiled, lookups, same_as_nvcc
from support.tools import in_ci

pytestmark = pytest.mark.build

IMAGES = "9.0-virtual 9.0a-virtual"
# The @ has two texts. The 9.0a pass gets the second.
KERNEL = "__global__ void @ k(int* out) { *out = 1; }"
BY_NAME = "constexpr int size = @;\n__global__ void {} k(int* out) {{ *out = 1; }}"
PARAMETER = """struct big { int values[9]; };
__device__ __noinline__ int pick(const big& all, int at) { return all.values[at]; }
__global__ void k(const @ big all, int* out) { *out = pick(all, *out); }"""
FUNCTION = """@ __device__ int f(int* in) {
  int sum = 0;
  for (int i = 0; i < in[0]; ++i) sum += in[i] * in[sum];
  return sum;
}
__global__ void k(int* out) { out[1] = f(out) + f(out); out[2] = f(out + 9); }"""
VARIABLE = "@ int v[4];\n__global__ void k(int* out) { *out = v[*out]; }"
BODY = """__device__ __noinline__ void g(int* out) { *out += 1; }
__global__ void k(int* out, int n, float* real) { @ }"""
NAN = "constexpr float c = __builtin_bit_cast(float, {}); *real = c;"
LOOP = "\n#pragma {}\nfor (int i = 0; i < n; ++i) out[i] = i;"
BRANCH = "if (n > 3) {} {{ g(out); out[1] = 2; }} else {{ out[5] = n; g(out + 1); }}"
MEMBER = "struct e {{}}; struct {} s {{ {} e none; int i; }}; *out = ((s*)real)->i;"
ALIAS = "typedef float {} t; *out = 1; *(t*)real = 2; out[1] = *out;"
TWO_KERNELS = """@
namespace a { __global__ void A k(int* out) { *out = 1; } }
namespace b { __global__ void B k(int* out) { *out = 1; } }"""
NAMED_NAN = """constexpr float nan = __builtin_bit_cast(float, @);
__global__ void k(float* real) {{ {} }}"""
TYPE = '@\nextern "C" __global__ void k(void* p, long* out) { *out = ((t*)p)[1]; ((t*)p)[2] = x; }'
LAYOUT = "@\nstruct s { char c; int i; };\n__global__ void k(s* p) { p[1].i = 1; }"

UNSEEN = {
    "maxnreg": (KERNEL, "__maxnreg__(32)", "__maxnreg__(64)"),
    "maxnreg_by_name": (BY_NAME.format("__maxnreg__(size)"), "32", "64"),
    "cluster": (KERNEL, "", "__cluster_dims__(2)"),
    "cluster_by_name": (BY_NAME.format("__cluster_dims__(size)"), "2", "4"),
    "cluster_bound": (KERNEL, "__launch_bounds__(64, 1, 2)", "__launch_bounds__(64, 1, 4)"),
    "cluster_bound_by_name": (BY_NAME.format("__launch_bounds__(64, 1, size)"), "2", "4"),
    "block_size": (KERNEL, "__block_size__((64, 1, 1))", "__block_size__((128, 1, 1))"),
    "grid_constant": (PARAMETER, "", "__grid_constant__"),
    "local_maxnreg": (FUNCTION, "__noinline__", "__noinline__ __local_maxnreg__(32)"),
    "abi": (FUNCTION, "__noinline__", "#pragma nv_abi preserve_n_data(16)\n__noinline__"),
    "likely": (BODY, BRANCH.format("[[likely]]"), BRANCH.format("[[unlikely]]")),
    "bound_in_a_choice": (
        BY_NAME.format("__launch_bounds__(size < 9 ? 64 : 32, 1, size > (3) ? 4 : 2)"),
        "2",
        "4",
    ),
    "attribute_moves": (
        TWO_KERNELS,
        "#define A __maxnreg__(32)\n#define B",
        "#define A\n#define B __maxnreg__(32)",
    ),
    "nan_sign": (BODY, '*real = __builtin_nanf("");', '*real = -__builtin_nanf("");'),
    "nan_by_name": (NAMED_NAN.format("*real = nan;"), "0x7fc00001", "0x7fc00002"),
    "nan_beside_usual": (
        NAMED_NAN.format('*real = nan; real[1] = __builtin_nanf("");'),
        "0x7fc00001",
        "0x7fc00002",
    ),
    "nan_in_a_choice": (
        NAMED_NAN.format('*real = true ? nan : __builtin_nanf("");'),
        "0x7fc00001",
        "0x7fc00002",
    ),
    "enum_size": (TYPE, "enum t { x, y = 1 };", "enum t { x, y = 1L << 40 };"),
    "enum_sign": (TYPE, "enum t { x, y = 1 };", "enum t { x, y = -1 };"),
    "enum_packed": (TYPE, "enum t { x };", "enum __attribute__((packed)) t { x };"),
    "enum_base": (TYPE, "enum t : char { x };", "enum t : short { x };"),
    "enumerator": (TYPE, "enum t { w, x };", "enum t { x, w };"),
    "typedef": (
        TYPE,
        "namespace n { typedef int t; } using namespace n; const t x = 1;",
        "namespace n { typedef short t; } using namespace n; const t x = 1;",
    ),
    "pack": (LAYOUT, "#pragma pack(1)", "#pragma pack(2)"),
    "member_alignment": (
        LAYOUT.replace("int i;", "alignas(size) int i;"),
        "const int size = 4;",
        "const int size = 8;",
    ),
    "bit_field": (
        LAYOUT.replace("int i;", "int i : size;"),
        "const int size = 4;",
        "const int size = 8;",
    ),
    "unroll_by_name": (
        "constexpr int size = @;\n" + BODY.replace("@", LOOP.format("unroll size")),
        "2",
        "8",
    ),
    "nan": (BODY, NAN.format("0x7fc00001"), NAN.format("0x7fc00002")),
}
FUNCTION_ATTRIBUTES = "always_inline cold const flatten hot noinline nonnull nothrow nv_pure pure"
SEEN = {
    **{
        name: (FUNCTION, "", f"__attribute__(({name}))")
        for name in [*FUNCTION_ATTRIBUTES.split(), "noreturn", "used", "weak", "aligned(64)"]
    },
    **{
        name: (VARIABLE, "__device__", text)
        for name, text in {
            "managed": "__managed__",
            "constant": "__constant__",
            "shared": "__shared__",
            "aligned_variable": "__device__ __align__(64)",
            "visibility": '__device__ __attribute__((visibility("default")))',
        }.items()
    },
    "host": (FUNCTION, "", "__host__"),
    "bounds_by_name": (BY_NAME.format("__launch_bounds__(64, size)"), "2", "4"),
    "packed": (BODY, MEMBER.format("", ""), MEMBER.format("__attribute__((packed))", "")),
    "no_address": (BODY, MEMBER.format("", ""), MEMBER.format("", "[[no_unique_address]]")),
    "may_alias": (BODY, ALIAS.format(""), ALIAS.format("__attribute__((may_alias))")),
    "nounroll": (BODY, LOOP.format("unroll 8"), LOOP.format("nounroll")),
    "gcc_unroll": (BODY, LOOP.format("GCC unroll 8"), LOOP.format("GCC unroll 2")),
    "assume": (BODY, "out[n / 128] = 1;", "[[assume(n >= 0 && n < 128)]]; out[n / 128] = 1;"),
    "zero": (BODY, "*real = 0.0f;", "*real = -0.0f;"),
    "infinity": (BODY, NAN.format("0x7f800000"), NAN.format("0xff800000")),
    "last_bit": (BODY, "*(double*)real = 0.1;", "*(double*)real = 0.10000000000000002;"),
}
CASES = UNSEEN | SEEN


def write(folder, text, old, new):
    both = f"\n#ifndef __CUDA_ARCH_FEAT_SM90_ALL\n{old}\n#else\n{new}\n#endif\n"
    (folder / "a.cu").write_text(BARE_START + text.replace("@", both))


@pytest.mark.parametrize("kind", in_ci(CASES, *UNSEEN))
@pytest.mark.parametrize("cuda", in_ci(PROVED, "13.0"))
def test_an_edit_gets_the_code_of_nvcc(tmp_path, cuda, kind):
    text, old, new = CASES[kind]
    arguments = ("a", "9.0-virtual", "-std=c++20", "-w")
    (tmp_path / "a.cu").write_text(BARE_START + text.replace("@", f"\n{old}\n"))
    before = compile_with(tmp_path, [], *arguments, cuda=cuda)
    (tmp_path / "a.cu").write_text(BARE_START + text.replace("@", f"\n{new}\n"))
    if cuda < "13.0" and compile_with(tmp_path, None, *arguments, cuda=cuda).status != 0:
        compile_with(tmp_path, [], *arguments, cuda=cuda).fails("error")
        return
    assert cuda < "13.0" or before.status == 0
    same_as_nvcc(tmp_path, [], *arguments, cuda=cuda)


@pytest.mark.parametrize("kind", in_ci(CASES, "cluster_by_name", "grid_constant", "nan"))
@pytest.mark.parametrize("cuda", in_ci(PROVED, "13.0"))
def test_each_pass_gets_the_ptx_of_nvcc(tmp_path, cuda, kind):
    write(tmp_path, *CASES[kind])
    arguments = ("a", IMAGES, "-std=c++20", "-w")
    if cuda < "13.0" and compile_with(tmp_path, None, *arguments, cuda=cuda).status != 0:
        compile_with(tmp_path, [], *arguments, cuda=cuda).fails("error")
        return
    ours, log = compiled(tmp_path, ["--share"], *arguments, cuda=cuda)
    assert (log["plain"], ours) == (None, compiled(tmp_path, None, *arguments, cuda=cuda)[0])


@pytest.mark.parametrize("kind", ["maxnreg", "grid_constant"])
def test_the_same_attribute_in_both_passes_is_shared(tmp_path, kind):
    text, _, attribute = CASES[kind]
    write(tmp_path, text, attribute, attribute)
    assert compiled(tmp_path, ["--share"], "a", IMAGES)[1]["shared"] == 1


@pytest.mark.parametrize(
    ("text", "shared", "doubt"),
    [
        ("inline void host(int n) { __attribute__((__assume__(0 < n))); }", 1, None),
        (
            "constexpr int size = 32; __global__ void __maxnreg__(size) other() {}",
            0,
            "the attribute maxnreg with a name in its argument",
        ),
    ],
    ids=["as-in-libstdc++-13", "of-cuda"],
)
def test_a_named_argument_in_a_system_header(tmp_path, text, shared, doubt):
    (tmp_path / "system").mkdir()
    (tmp_path / "system/library.h").write_text(text + "\n")
    (tmp_path / "a.cu").write_text(f"{BARE_START}#include <library.h>\n{KERNEL.replace('@', '')}")
    log = compiled(tmp_path, ["--share"], "a", IMAGES, "-isystem", "system")[1]
    assert (log["shared"], log["doubt"]) == (shared, doubt)


NO_DOUBT = {
    "commas_of_a_template": """template <int A, int B, int C> struct f { static const int n = 64; };
__global__ void __launch_bounds__(f<1, 2, f<3, 4, 5>::n>::n, 1) k(int* out) { *out = 1; }""",
    "unused_template": "template <int N> __global__ void __maxnreg__(N) never_used() {}\n"
    + KERNEL.replace("@", ""),
    "wide_member": """struct alignas(16) pair {
  union { long long halves[2]; unsigned __int128 native; };
  pair(unsigned __int128 value) : native(value) {}
};
__global__ void k(pair* p) { p[0] = p[1]; }""",
    "usual_nan": """#include <limits>
__global__ void k(float* p) {
  p[0] = std::numeric_limits<float>::quiet_NaN();
  p[1] = p[2] > 0 ? p[3]
                  : (__builtin_nanf(""));
}""",
}


@pytest.mark.parametrize("kind", NO_DOUBT)
def test_what_raises_no_doubt(tmp_path, kind):
    for host_code in ("", "\nint added() { return 1; }"):
        (tmp_path / "a.cu").write_text(BARE_START + NO_DOUBT[kind] + host_code)
        log = compiled(tmp_path, [], "a", "9.0", "--expt-relaxed-constexpr")[1]
    assert (log["doubt"], lookups(log, "cicc")) == (None, ["hit"])
