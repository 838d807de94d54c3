"""Small compiles for smfit compile, and small builds for smfit measure."""

import json
import struct

from support import fatbin
from support.inspection import gencode
from support.program import program
from support.tools import executable, nvcc_program, run

# The releases of proved_releases, in compile/workspace.cpp.
PROVED = ["12.4", "12.6", "12.8", "12.9", "13.0", "13.1", "13.2", "13.4", "13.5"]
# Without the runtime's headers, a pass takes a fifth of the time.
BARE_FLAGS = ["-D__CUDA_RUNTIME_H__", "-Xcompiler=-D__COMMON_FUNCTIONS_H__,-D__NV_LEGACY_LAUNCH"]
NO_BITS = 8
NO_STORE = {"SMFIT_CACHE_SIZE": "0"}
SAME = "__global__ void same(int* out) { out[threadIdx.x] = 1; }\n"
NEWER = "__global__ void newer(int* out) { *out = ARCH >= 900; }\n"
BARE_START = """#include <cuda_runtime_api.h>
#include <device_launch_parameters.h>
#ifdef __CUDA_ARCH__
#define ARCH __CUDA_ARCH__
#else
#define ARCH 0
#endif
"""


def write(folder, text):
    (folder / "a.cu").write_text(BARE_START + text)


def write_build(folder, sources, images="8.0 9.0", cuda="13.0", flags=(), bare=True):
    """`sources` maps a name to its text, or to a pair of that and its own images."""
    (folder / "build").mkdir(parents=True, exist_ok=True)
    entries = []
    for name, text in sources.items():
        text, own = text if isinstance(text, tuple) else (text, images)
        (folder / f"{name}.cu").write_text(BARE_START + text)
        words = [str(nvcc_program(cuda)), *(BARE_FLAGS if bare else []), *flags, *gencode(own)]
        words += ["-c", f"../{name}.cu", "-o", f"{name}.o"]
        entries.append({"directory": str(folder / "build"), "file": words[-3], "arguments": words})
    (folder / "build/compile_commands.json").write_text(json.dumps(entries))
    return folder / "build"


def measure(build, *arguments, **options):
    return run(
        program(), "measure", build, "--cache", build.parent / "cache", *arguments, **options
    )


def findings(build, *arguments):
    """By the source's name, without its ending."""
    result = measure(build, "--json", *arguments)
    assert result.status == 0, result.err
    return {found["source"][:-3]: found for found in json.loads(result.out)["sources"]}


def compile_with(
    folder, launcher, name, images, *flags, cuda="13.0", bare=True, env=None, nvcc=None, smfit=None
):
    """Compiles <name>.cu to <name>.o. With None for `launcher`, plain nvcc does."""
    words = [] if launcher is None else [smfit or program(), "compile", *launcher]
    words += [nvcc or nvcc_program(cuda), *(BARE_FLAGS if bare else []), *gencode(images), *flags]
    words += ["-Wno-deprecated-gpu-targets", "-Xfatbin=-compress=false"]
    return run(*words, "-c", f"{name}.cu", "-o", f"{name}.o", cwd=folder, env=env)


def compiled(folder, launcher, name, images, *flags, **options):
    """The object's images by their labels, and the log's line about it."""
    log = folder / f"{name}.log"
    log.unlink(missing_ok=True)
    launcher = launcher if launcher is None else [f"--log={log}", *launcher]
    result = compile_with(folder, launcher, name, images, *flags, **options)
    assert result.status == 0, result.err
    codes = dict(fatbin.payloads((folder / f"{name}.o").read_bytes()))
    return codes, json.loads(log.read_text()) if log.exists() else None


def lookups(log, step):
    """What the store has answered for each run of that step."""
    return [each["result"] for each in log["lookups"] if each["step"] == step]


def contents_of(path):
    """An object's sections and symbols, but for the name of the file that it was compiled from."""
    data = path.read_bytes()
    start, count, names = struct.unpack_from("<40xQ12xHH", data)
    headers = [struct.unpack_from("<II16xQQ", data, start + 64 * at) for at in range(count)]
    sections = []
    for name, kind, offset, size in headers:
        title = data[headers[names][2] + name :].partition(b"\0")[0].decode()
        if title not in (".strtab", ".symtab") and "debug" not in title:
            sections.append((title, size if kind == NO_BITS else data[offset : offset + size]))
    symbols = run("nm", path).out.splitlines()
    return sections, [line for line in symbols if "_GLOBAL__sub_I" not in line]


def same_as_nvcc(folder, launcher, name, images, *flags, **options):
    """Holds the whole object to a fresh one of nvcc's, and gives the log's line about it."""
    compiled(folder, None, name, images, *flags, **options)
    theirs = contents_of(folder / f"{name}.o")
    log = compiled(folder, launcher, name, images, *flags, **options)[1]
    assert log["plain"] is None
    assert contents_of(folder / f"{name}.o") == theirs
    return log


class CountedNvcc:
    """The real nvcc, whose cicc notes each start, and each run that goes on to the end."""

    def __init__(self, folder, before="", cuda="13.0"):
        real = nvcc_program(cuda)
        self.log = folder / "runs"
        cicc = f'"$NVVMIR_LIBRARY_DIR/../bin/cicc" "$@" || exit\necho end >> "{self.log}"'
        executable(folder / "cicc", f'echo start >> "{self.log}"\n{before}\n{cicc}')
        moved = f"sed 's|CICC_PATH=.*|CICC_PATH={folder}|'"
        text = f'[ "$1" = --dryrun ] || exec "{real}" "$@"\n"{real}" "$@" 2>&1 | {moved} >&2'
        self.path = executable(folder / "nvcc", text)

    def take_runs(self):
        """The runs of the front end and of the optimizer, since the last call."""
        words = self.log.read_text().split() if self.log.exists() else []
        self.log.unlink(missing_ok=True)
        return words.count("start"), words.count("end")
