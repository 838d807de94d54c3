"""PyTorch's BuildExtension, for extensions that have had `smfit.target` or `smfit.kernel`."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from distutils.errors import CompileError
from pathlib import Path
from unittest import mock

import torch
from setuptools import Extension
from torch.utils import cpp_extension

from smfit import _caches, _plan
from smfit._compile import Compiles, job_count
from smfit._declarations import calls_of
from smfit._paths import Error

__all__ = ["BuildExtension"]


class BuildExtension(cpp_extension.BuildExtension):  # type: ignore[misc]
    """Builds each source for the images of the plan. Other extensions build as before."""

    extensions: list[Extension]
    # The command smfit_plan sets this.
    smfit_plans_only = False

    def build_extensions(self) -> None:
        declared = self.extensions
        if not any(map(calls_of, declared)):
            super().build_extensions()
            return
        try:
            self._nvcc = self._find_nvcc(next(filter(calls_of, declared)))
            self._builds = self._make_plan()
            self.extensions = [
                self._builds[each.name].extension if calls_of(each) else each for each in declared
            ]
            # A launcher goes by a variable, which all threads would see.
            if any(build.launcher for build in self._builds.values()):
                self.parallel = None
            nvcc, cache = self._nvcc.command, self._nvcc.cache
            settings = next(iter(self._builds.values())).cache_settings
            # Without Ninja, PyTorch swaps the compiler's command for each source.
            with (
                _caches.planned_compiles(nvcc, cache, settings, self.use_ninja),
                mock.patch.object(self, "check_extensions_list", self._take_over_compiles),
                ThreadPoolExecutor(job_count() if self.use_ninja else 1) as self._pool,
            ):
                self._compiles: Compiles | None = None
                super().build_extensions()
        except Error as error:
            # setuptools shows this kind without a traceback.
            raise CompileError(str(error)) from None
        finally:
            self.extensions = declared

    def _take_over_compiles(self, extensions: list[Extension]) -> None:
        """setuptools calls this after PyTorch has set `compile`, and before a subclass wraps it."""
        super().check_extensions_list(extensions)
        if self._compiles is None:
            self._compiles = Compiles(self._builds, self.compiler.compile, self._pool)
            self.compiler.compile = self._compiles

    def build_extension(self, extension: Extension) -> None:
        if not calls_of(extension):
            super().build_extension(extension)
            return
        build = self._builds[extension.name]
        library = Path(self.get_ext_fullpath(extension.name))
        earlier_link = _time_of(library)
        command = [*build.launcher, *self._nvcc.cache, *self._nvcc.command]
        launched = _caches.ninja_runs(command, build.cache_settings)
        with mock.patch.dict(os.environ, launched) if build.launcher else contextlib.nullcontext():
            super().build_extension(extension)
        if self.smfit_plans_only:
            return

        if objects := self._compiles and self._compiles.objects_of(extension.name):
            build.verify(library, objects)
        elif _time_of(library) != earlier_link:
            library.unlink()
            raise Error(
                f"smfit: this build_ext has compiled {extension.name} without the plan's flags."
                "\n       If it replaces self.compiler.compile, it must call the earlier method."
            )
        self.copy_file(str(build.kernels_module), self._kernels_module_in_build(extension))

    # What follows takes the module of kernels wherever its extension goes.

    def copy_extensions_to_source(self) -> None:
        super().copy_extensions_to_source()
        for built, in_place in self._kernels_modules().items():
            self.copy_file(built, in_place)

    def get_outputs(self) -> list[str]:
        return sorted({*super().get_outputs(), *self._kernels_modules()})

    def get_output_mapping(self) -> dict[str, str]:
        return {**super().get_output_mapping(), **(self._kernels_modules() if self.inplace else {})}

    def _kernels_modules(self) -> dict[str, str]:
        """From each one's path in the build folder to that beside its extension."""
        paths = {}
        for extension in filter(calls_of, self.extensions):
            built = self._kernels_module_in_build(extension)
            beside = Path(self.get_ext_fullpath(extension.name)).with_name(Path(built).name)
            paths[built] = str(beside)
        return paths

    def _kernels_module_in_build(self, extension: Extension) -> str:
        name = self.get_ext_fullname(extension.name)
        return str(Path(self.build_lib, f"{name.replace('.', '/')}_kernels.py"))

    def _find_nvcc(self, extension: Extension) -> _plan.Compiler:
        if torch.version.hip:
            raise Error(
                f"smfit: this PyTorch is for ROCm, so it cannot build {extension.name}."
                "\n       Call smfit.target and smfit.kernel only where torch.version.hip is None."
            )
        if cpp_extension.CUDA_HOME is None:
            raise Error("smfit: PyTorch has found no CUDA toolkit. Set CUDA_HOME to its folder.")
        if self.use_ninja and os.environ.get("PYTORCH_NVCC"):
            return _plan.Compiler(shlex.split(os.environ["PYTORCH_NVCC"]), "PYTORCH_NVCC", True)
        nvcc = str(Path(cpp_extension.CUDA_HOME, "bin/nvcc"))
        # Older releases of PyTorch add no cache, and lack this function.
        *cache, _ = getattr(cpp_extension, "_wrap_compiler", list)([nvcc])
        return _plan.Compiler([nvcc], "PyTorch's CUDA_HOME", self.use_ninja, cache)

    def _make_plan(self) -> dict[str, _plan.Build]:
        extensions = list(filter(calls_of, self.extensions))
        plan_file = Path(self.get_finalized_command("build").build_base, "smfit-plan.json")
        builds = _plan.make(extensions, self._nvcc, Path(self.build_temp), plan_file)
        if self.smfit_plans_only:
            return {
                name: dataclasses.replace(build, device_link=[], launcher=[], cache_settings=[])
                for name, build in builds.items()
            }
        is_left_out = self._nvcc.cache and not _caches.has_ccache(self._nvcc.cache)
        if is_left_out and not all(build.launcher for build in builds.values()):
            print(
                "smfit: the sccache on the path is not put before nvcc, since the plan would depend"
                ' on it. To use it, set PYTORCH_NVCC to "sccache <nvcc>".',
                file=sys.stderr,
            )
        return builds


def _time_of(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None
