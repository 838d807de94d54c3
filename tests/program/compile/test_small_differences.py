"""Seeded sources that differ in one small way, between two passes or by an edit."""

import random

import pytest

from support.measuring import BARE_START, PROVED, compiled, lookups, same_as_nvcc
from support.tools import in_ci

pytestmark = pytest.mark.build

IMAGES = "8.0 9.0 9.0-virtual"
# Each @name@ has two texts, of which the 9.0 pass of one source gets the second. # is any number.
TEMPLATE = """
extern "C" __device__ int printf(const char*, ...);
extern "C" __device__ void __trap();
extern "C" __device__ int __nvvm_reflect(const char*);
__constant__ int table[2] = {1, @constant@};
__device__ int counter = @variable@;
__device__ int @variable_name@;
struct @alignment@ pair { int first, second; };
[[noreturn]] __device__ __noinline__ void refuse(int printed, int stored, int tested) {
  counter = stored;
  printf("not for %d %d", printed, stored);
  __trap();
  __builtin_unreachable();
}
__device__ __noinline__ void maybe_refuse(int code) { printf("%d", code); if (code == #) __trap(); }
__device__ __noinline__ void only_print(int code) { printf("%d", code); }
__device__ __noinline__ void count_and_refuse(int code) { counter = printf("%d", code); __trap(); }
__device__ __noinline__ int deepest(int x) { return x @operator@ #; }
__device__ @inlining@ int helper(int x) { return deepest(x) * @factor@; }
__device__ @purity@ __noinline__ int twice(int x) { return x + x; }
static __device__ int unreached(int x) { return x + @unreached@; }
__device__ const char* name_of(int) { return __PRETTY_FUNCTION__; }
__device__ const char* name_of(long) { return __PRETTY_FUNCTION__; }
__global__ void __launch_bounds__(@bounds@) kernel(int* out, const float* @restrict@ real,
                                                  float* sums, pair* pairs, int n) {
  __shared__ int tile[@shared@];
  @blank_lines@
  __builtin_assume(n < @assumed@);
  int sum = table[n & 1] + counter + n / 128 + twice(n) + twice(n);
  @unrolling@
  for (int i = 0; i @comparison@ n; i += @step@) sum += helper(out[i + @offset@]);
  tile[threadIdx.@axis@] = sum @signs@ n;
  @barrier@
  if (n == #) refuse(@printed_argument@, @stored_argument@, 0);
  if (__builtin_expect(n == @condition@, @hint@)) count_and_refuse(@counted_argument@);
  maybe_refuse(@tested_argument@);
  only_print(@returning_argument@);
  printf(@string@);
  printf(@made_up_string@);
  printf(name_of(@function_name@));
  sums[0] = real[1] * @real@;
  sums[1] = real[1] + @character@;
  pairs[0] = pairs[1];
  out[5] = *(int*)__builtin_assume_aligned(out + n, @aligned@) + @reflection@;
  @stores@
  *(@qualifier@ int*)(out + 9) = (@type@)tile[n];
  asm @volatility@ ("mov.u32 %0, %%clock;" : "=r"(sum));
  asm volatile(@assembly@ :: @clobber@);
}
@extra@
"""


def choices(dice):
    def numbers():
        return tuple(map(str, dice.sample(range(2, 60), 2)))

    differing = ["constant", "variable", "factor", "step", "offset", "condition", "shared"]
    differing += [f"{kind}_argument" for kind in ("stored", "counted", "tested", "returning")]
    return {name: numbers() for name in [*differing, "printed_argument", "unreached"]} | {
        "operator": dice.sample("+-*^|", 2),
        "comparison": dice.sample(["<", "<=", "!="], 2),
        "axis": dice.sample("xyz", 2),
        "bounds": dice.sample(["64", "128", "128, 2"], 2),
        "type": dice.sample(["short", "unsigned short", "signed char"], 2),
        "variable_name": ("value__1_ = 1, value__2_ = 2", "value__2_ = 1, value__1_ = 2"),
        "barrier": ("", 'asm volatile("bar.sync 0;");'),
        "string": ('"a b"', '"a  b"'),
        "made_up_string": ('"__T1"', '"__T2"'),
        "function_name": ("1", "1L"),
        "character": ("'a'", "'\"'"),
        "real": ("1.5f", "1.5000001f"),
        "signs": ("- -", "-- -"),
        "stores": ("out[0] = 1; out[n] = 2;", "out[n] = 2; out[0] = 1;"),
        "qualifier": ("", "volatile"),
        "assembly": ('"membar.cta;"', '"membar.gl;"'),
        "extra": ("__global__ void another() {}", ""),
        "reflection": ("0", '__nvvm_reflect("__CUDA_ARCH")'),
        # Only the optimizer reads these.
        "assumed": ("128", "256"),
        "restrict": ("", "__restrict__"),
        "alignment": ("", "__align__(8)"),
        "aligned": ("4", "16"),
        "volatility": ("", "volatile"),
        "clobber": ("", ': "memory"'),
        "inlining": ("__noinline__", "__forceinline__"),
        "purity": ("", "__attribute__((const))"),
        "unrolling": ("#pragma unroll 2", "#pragma unroll 4"),
        "hint": ("0", "1"),
        "blank_lines": ("", "\n\n\n"),
    }


HARMLESS = {"printed_argument", "unreached", "blank_lines"}
KINDS = sorted(choices(random.Random(0)))


def source(dice, varied, is_edit=False):
    text = TEMPLATE
    while "#" in text:
        text = text.replace("#", str(dice.randrange(60, 99)), 1)
    for name, (old, new) in choices(dice).items():
        both = f"\n#if __CUDA_ARCH__ < 900\n{old}\n#else\n{new}\n#endif\n"
        text = text.replace(f"@{name}@", (new if is_edit else both) if name == varied else old)
    return BARE_START + text


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """Every edit meets a store that has the source as it was, and all edits before it."""
    return tmp_path_factory.mktemp("edited")


@pytest.mark.parametrize("kind", in_ci([None, *KINDS], None, *HARMLESS, *KINDS[::3]))
@pytest.mark.parametrize("cuda", in_ci(PROVED, "13.0"))
def test_one_small_edit(edited, cuda, kind):
    for varied in (None, kind):
        (edited / "a.cu").write_text(source(random.Random(cuda), varied, is_edit=True))
        if varied is None:
            compiled(edited, [], "a", "9.0 9.0-virtual", cuda=cuda)
    log = same_as_nvcc(edited, [], "a", "9.0 9.0-virtual", cuda=cuda)
    is_optimized = lookups(log, "cicc") not in ([], ["hit"])
    assert is_optimized == (kind not in (None, "unreached", "blank_lines"))


@pytest.mark.parametrize("kind", in_ci(KINDS, *HARMLESS, *(k for k in KINDS if "argument" in k)))
@pytest.mark.parametrize("cuda", in_ci(PROVED, "13.0"))
def test_one_small_difference(tmp_path, cuda, kind):
    (tmp_path / "a.cu").write_text(source(random.Random(cuda), kind))
    ours, log = compiled(tmp_path, ["--share"], "a", IMAGES, cuda=cuda)
    assert (log["plain"], log["shared"]) == (None, int(kind in HARMLESS))
    if kind == "printed_argument":
        (tmp_path / "a.cu").write_text(source(random.Random(cuda), None))
    assert ours == compiled(tmp_path, None, "a", IMAGES, cuda=cuda)[0]


# The text is the same in every pass, and the back end reads it by the architecture.
ONE_TEXT = {
    "reflection": 'extern "C" __device__ int __nvvm_reflect(const char*);\n'
    '__global__ void k(int* out) { *out = __nvvm_reflect("__CUDA_ARCH"); }',
    "atomic_scope": "#if __CUDACC_VER_MAJOR__ * 10 + __CUDACC_VER_MINOR__ >= 128\n"
    "__global__ void k(int* out) {\n"
    "  __nv_atomic_add(out, 1, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_CLUSTER);\n}\n"
    "#endif",
    "math": "__global__ void k(float* f, double* d, long long* n) {\n"
    "  *f = sinf(*f) / powf(f[1], f[2]) + erff(f[3]) + rsqrtf(f[4]) + fmaxf(f[5], f[6]);\n"
    "  *d = exp(*d) / log(d[1]) + sqrt(d[2]) + atomicAdd(d + 3, 1.0) + *n / n[1];\n}",
    "halves": "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n"
    "__global__ void k(__half* h, __nv_bfloat16* b) { *h = h[1] * h[2]; *b = b[1] + b[2]; }",
}


@pytest.mark.parametrize("kind", in_ci(ONE_TEXT, "reflection", "atomic_scope"))
@pytest.mark.parametrize("cuda", in_ci(PROVED, "13.0"))
def test_one_text_that_the_back_end_reads_by_architecture(tmp_path, cuda, kind):
    (tmp_path / "a.cu").write_text(ONE_TEXT[kind])
    ours, log = compiled(tmp_path, ["--share"], "a", IMAGES, cuda=cuda, bare=False)
    assert log["plain"] is None
    assert ours == compiled(tmp_path, None, "a", IMAGES, cuda=cuda, bare=False)[0]


@pytest.mark.parametrize("cuda", in_ci(PROVED, "13.0"))
def test_every_kind_of_target_has_its_own_label(tmp_path, cuda):
    images = "7.5-virtual 8.0 8.6 8.9(8.0) 9.0 9.0a 9.0a-virtual"
    if cuda >= "12.9":
        images += " 10.0f 10.3a 12.0 12.0-virtual 12.1a"
    # It has no loop, since the optimizer unrolls by the architecture.
    text = "__device__ int total;\n__global__ void k(int* out) { *out = total + threadIdx.x; }"
    (tmp_path / "a.cu").write_text(BARE_START + text)
    for flags in ([], ["-rdc=true"], ["-lineinfo"]):
        ours, log = compiled(tmp_path, ["--share"], "a", images, *flags, cuda=cuda)
        assert log["passes"] - log["shared"] == (2 if cuda >= "12.9" else 1)
        theirs = compiled(tmp_path, None, "a", images, *flags, cuda=cuda)[0]
        assert ours == theirs
