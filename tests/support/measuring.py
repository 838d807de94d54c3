"""Small builds for smfit measure, as compile_commands.json."""

import json

from support.inspection import gencode
from support.program import program
from support.tools import nvcc_program, run

# Without the runtime's headers, a pass takes a fifth of the time.
BARE_FLAGS = ["-D__CUDA_RUNTIME_H__"]
BARE_START = """#include <crt/host_defines.h>
#include <device_launch_parameters.h>
"""


def write_build(folder, sources, images="8.0 9.0", cuda="13.0", flags=()):
    """`sources` maps a name to its text, or to a pair of that and its own images."""
    (folder / "build").mkdir(parents=True, exist_ok=True)
    entries = []
    for name, text in sources.items():
        text, own = text if isinstance(text, tuple) else (text, images)
        (folder / f"{name}.cu").write_text(BARE_START + text)
        words = [str(nvcc_program(cuda)), *BARE_FLAGS, *flags, *gencode(own)]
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
