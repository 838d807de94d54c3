"""When in doubt, two programs differ: seeded sources whose passes differ in one small way."""

import random

import pytest

from support.measuring import findings, write_build
from support.tools import in_ci

pytestmark = pytest.mark.build

# Each @name@ has two texts, of which the 9.0 pass of one source gets the second.
TEMPLATE = """
__constant__ int table[2] = {{1, @constant@}};
__device__ int counter = @variable@;
extern "C" __device__ int vprintf(const char*, void*);
[[noreturn]] __device__ __noinline__ void refuse(int arch) {{
  vprintf("not for %d", &arch);
  asm volatile("trap;");
  __builtin_unreachable();
}}
__device__ __noinline__ void maybe_refuse(int code) {{ if (code == {a}) asm volatile("trap;"); }}
__device__ __noinline__ int deepest(int x) {{ return x @operator@ {b}; }}
__device__ __noinline__ int helper(int x) {{ return deepest(x) * @factor@; }}
__device__ int unreached(int x) {{ return x + @unreached@; }}
@order@
__global__ void __launch_bounds__(@bounds@) @name@(int* out, float* real, int n) {{
  __shared__ int tile[@shared@];
  int sum = table[n & 1] + counter + first + second;
  for (int i = 0; i @comparison@ n; i += @step@) sum += helper(out[i + @offset@]);
  tile[threadIdx.@axis@] = sum;
  @barrier@
  if (n == {c}) refuse(@trap_argument@);
  if (n == @condition@) refuse(0);
  maybe_refuse(@returning_argument@);
  vprintf(@string@, nullptr);
  real[0] = real[1] * @real@;
  @stores@
  *(@qualifier@ int*)(out + 9) = (@type@)tile[n];
  asm volatile(@assembly@);
}}
@extra@
"""


def choices(dice):
    def numbers():
        return tuple(map(str, dice.sample(range(2, 60), 2)))

    differing = ["constant", "variable", "factor", "step", "offset", "condition"]
    differing += ["returning_argument", "shared", "trap_argument", "unreached"]
    first, second = "__device__ int first = 1;", "__device__ int second = 2;"
    return {name: numbers() for name in differing} | {
        "operator": dice.sample("+-*^|", 2),
        "comparison": dice.sample(["<", "<=", "!="], 2),
        "axis": dice.sample("xyz", 2),
        "bounds": dice.sample(["64", "128", "128, 2"], 2),
        "name": ("kernel", "kernel2"),
        "barrier": ("", 'asm volatile("bar.sync 0;");'),
        "string": ('"a"', '"b"'),
        "real": ("1.5f", "1.5000001f"),
        "stores": ("out[0] = 1; out[n] = 2;", "out[n] = 2; out[0] = 1;"),
        "qualifier": ("", "volatile"),
        "type": dice.sample(["short", "unsigned short", "signed char"], 2),
        "assembly": ('"membar.cta;"', '"membar.gl;"'),
        "extra": ("", "__global__ void another() {}"),
        "order": (first + second, second + first),
    }


HARMLESS = {"trap_argument", "unreached", "order"}


@pytest.mark.parametrize("cuda", in_ci(["12.4", "12.9", "13.0", "13.2"], "13.0"))
def test_one_small_difference(tmp_path, cuda):
    dice = random.Random(cuda)
    pairs = choices(dice)
    template = TEMPLATE.format(**{name: dice.randrange(60, 99) for name in "abc"})
    sources = {}
    for varied in pairs:
        text = template
        for name, (old, new) in pairs.items():
            both = f"\n#if __CUDA_ARCH__ < 900\n{old}\n#else\n{new}\n#endif\n"
            text = text.replace(f"@{name}@", both if name == varied else old)
        sources[varied] = text
    found = findings(write_build(tmp_path, sources, cuda=cuda))
    assert {name: each["error"] for name, each in found.items()} == dict.fromkeys(pairs)
    assert {name for name, each in found.items() if len(each["programs"]) == 1} == HARMLESS
