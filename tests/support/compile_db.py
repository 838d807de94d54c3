"""Writes compile_commands.json files, and compares them with smfit diff."""

import json

from support.program import program
from support.tools import NO_GPU, run


def gencode(*pairs):
    """Flags for pairs such as "80:sm_86"."""
    return " ".join(f"-gencode arch=compute_{pair.replace(':', ',code=')}" for pair in pairs)


def entry(file, flags, directory="/p/build", target="ops"):
    output = f"CMakeFiles/{target}.dir/{file.rsplit('/', 1)[-1]}.o"
    command = f"nvcc {flags} -c {file} -o {output}"
    return {"directory": str(directory), "file": file, "command": command}


def write(path, entries):
    path.write_text(json.dumps(entries))
    return path


def diff(*arguments, **options):
    return run(program(), "diff", *arguments, env=NO_GPU, **options)


def diff_entries(folder, before, after, *options):
    write(folder / "before.json", before)
    write(folder / "after.json", after)
    return diff(*options, "before.json", "after.json", cwd=folder)


def changes(result):
    """For each source that differs, what changes on each GPU. The status must agree."""
    found = json.loads(result.out)
    assert result.status == (1 if found["lost"] else 0), result.err
    return {
        " ".join(filter(None, [each["source"], each["target"], each["configuration"]])): {
            gpu["gpu"]: gpu["change"] for gpu in each["gpus"]
        }
        for each in found["sources"]
    }
