"""Holds a `console` block of the docs against what its commands do."""

import re
from dataclasses import dataclass

from support.machines import run_apart

STEP = re.compile(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)")


@dataclass
class Step:
    command: str
    shown: str
    status: int = 0


def steps(text):
    """A command is to exit with 0, unless `echo $?` follows and shows another status."""
    assert text.startswith("$ "), f"a console block starts with a command, after `$ `:\n{text}"
    found = []
    for command, shown in STEP.findall(text):
        if command == "echo $?":
            found[-1].status = int(shown)
        else:
            found.append(Step(command, shown))
    return found


def is_shown(output, shown):
    """A line `...` stands for any number of lines, and `...` within a line for any text in it."""
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == "..." else ".*".join(map(re.escape, line.split("...")))
        for line in shown.splitlines(keepends=True)
    )
    lines = "".join(f"{line.rstrip()}\n" for line in output.splitlines())
    return re.fullmatch(pattern, lines) is not None


def check(text, folder, env):
    for step in steps(text):
        script = f'cd "$1" && shift && exec 2>&1\n{step.command}'
        result = run_apart("bash", "-c", script, "bash", folder, env=env)
        seen = f"$ {step.command}\n{result.out}$ echo $?\n{result.status}"
        assert result.status == step.status, seen
        assert is_shown(result.out, step.shown), seen
