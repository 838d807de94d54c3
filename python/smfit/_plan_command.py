"""`python setup.py smfit_plan`, which writes the plan file and a compile database.

It runs the project's own build_ext up to each compile, and records the command in place of running
it. So the database has PyTorch's real commands, also for a setup.py that does not use smfit.
"""

from __future__ import annotations

import contextlib
import json
import subprocess
from collections.abc import Sequence
from distutils.errors import DistutilsSetupError
from pathlib import Path
from typing import Any, ClassVar
from unittest import mock

from setuptools import Command


class _PlannedError(Exception):
    """Leaves build_ext before the steps that need the built files."""


class PlanCommand(Command):  # type: ignore[misc]
    description = "write the plan and compile_commands.json of the extensions, and build nothing"
    user_options: ClassVar = [("build-base=", "b", "the folder for both files [default: build]")]

    def initialize_options(self) -> None:
        self.build_base: str | None = None

    def finalize_options(self) -> None:
        # A later command would take the extensions for built, and pack a wheel without them.
        if len(self.distribution.commands) > 1:
            raise DistutilsSetupError(
                "smfit: smfit_plan builds nothing, so run it without other commands."
            )
        if not self.distribution.ext_modules:
            raise DistutilsSetupError(
                "smfit: this setup.py has no extension here, so there is nothing to plan."
                "\n       If it looks for a GPU, set its own switch for that, such as FORCE_CUDA=1."
            )

    def run(self) -> None:
        if self.build_base is not None:
            self.distribution.get_option_dict("build")["build_base"] = ("-b", self.build_base)
        folder = Path(self.get_finalized_command("build").build_base)
        plan_file, database = folder / "smfit-plan.json", folder / "compile_commands.json"
        for stale in (plan_file, database):
            stale.unlink(missing_ok=True)

        entries = _record_compiles(self.get_finalized_command("build_ext"))
        entries.sort(key=lambda entry: (entry["file"], entry["output"]))
        folder.mkdir(parents=True, exist_ok=True)
        database.write_text(json.dumps(entries, indent=2) + "\n", encoding="utf-8")
        written = f"{plan_file} and {database}" if plan_file.exists() else database
        print(f"smfit: wrote {written}. Nothing was built.")


def _record_compiles(build_ext: Any) -> list[dict[str, Any]]:
    # setuptools imports this module for --help-commands, also in projects without PyTorch.
    from torch.utils import cpp_extension

    if not isinstance(build_ext, cpp_extension.BuildExtension):
        raise DistutilsSetupError(
            "smfit: smfit_plan needs a build_ext that derives from PyTorch's BuildExtension."
            "\n       If this one runs CMake, configure with CMAKE_EXPORT_COMPILE_COMMANDS=ON."
        )
    entries: list[dict[str, Any]] = []
    build_extensions = build_ext.build_extensions

    def record_ninja(build_directory: str, *_: object, **__: object) -> None:
        # Without a rule's name, Ninja would list the device link too.
        query = ["ninja", "-t", "compdb", "compile", "cuda_compile"]
        entries.extend(json.loads(subprocess.check_output(query, cwd=build_directory)))

    def record_command(words: Sequence[object], **_: object) -> None:
        arguments = list(map(str, words))
        option = arguments.index("-o")
        paths = {"file": arguments[option - 1], "output": arguments[option + 1]}
        entries.append({"directory": str(Path.cwd()), "arguments": arguments, **paths})

    def plan_extensions() -> None:
        # Newer releases of setuptools have renamed `spawn` to `call`.
        build_ext.compiler.spawn = build_ext.compiler.call = record_command
        build_ext.compiler.link_shared_object = lambda *_, **__: None
        build_extensions()
        raise _PlannedError

    vars(build_ext).update(build_extensions=plan_extensions, force=True, smfit_plans_only=True)
    with (
        mock.patch.object(cpp_extension, "_run_ninja_build", record_ninja),
        contextlib.suppress(_PlannedError),
    ):
        build_ext.run()
    return entries
