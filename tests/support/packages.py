"""Generates packages from a few real objects and cubins, by renaming their kernels."""

from __future__ import annotations

import struct
from dataclasses import dataclass, field

from support import fatbin
from support.inspection import succeed

SOURCE = """
namespace ops {
template <int N> __global__ void both00(int* out) { *out = N; }
template <int N> __global__ void own00(int* out) { *out = N; }
}
template __global__ void ops::both00<1>(int*);
template __global__ void ops::own00<1>(int*);
template __global__ void ops::own00<2>(int*);
static __global__ void local00(int* out) { *out = 3; }
__attribute__((used)) static void launch() { local00<<<1, 1>>>(nullptr); }
"""
KERNELS_IN_A_MODULE = 4
GPUS = ("8.0", "9.0")
SYMBOL_IS_KERNEL = 0x10


def compile_samples(shop):
    """The bytes of objects by their images, and of cubins by their GPU."""
    objects = {
        images: shop.compile("object", images, source=SOURCE).read_bytes()
        for images in ("8.0 9.0", "9.0a")
    }
    cubins = {g: shop.compile("cubin", g, source=SOURCE, to="cubin").read_bytes() for g in GPUS}
    return objects, cubins


def without_kernel(cubin, index):
    """As if the preprocessor had taken that kernel out of this image."""
    data = bytearray(cubin)
    (table,), (count,) = struct.unpack_from("<Q", data, 40), struct.unpack_from("<H", data, 60)
    sections = [struct.unpack_from("<4xI16xQQ", data, table + 64 * at) for at in range(count)]
    ((start, size),) = [(start, size) for kind, start, size in sections if kind == 2]
    flags = [at + 5 for at in range(start, start + size, 24) if data[at + 5] & SYMBOL_IS_KERNEL]
    data[flags[index]] &= ~SYMBOL_IS_KERNEL
    return bytes(data)


@dataclass
class Module:
    """Modules with the same number for a name have kernels of that name in common."""

    own: int
    both: int = 0
    local: int = 0
    is_for_hopper: bool = False
    # With other template arguments, it shares the name of its own kernels and no instance.
    has_other_instances: bool = False
    has_other_parameters: bool = False
    # It lacks one GPU's image, or only the kernel of that index in that image.
    lost_gpu: str = ""
    lost_kernel: int | None = None

    def renamed(self, data):
        for number, other in ((b"1", b"7"), (b"2", b"8")):
            instance = b"own00ILi%sEEEvPi" % number
            changed = instance.replace(number, other) if self.has_other_instances else instance
            data = data.replace(instance, changed[:-1] + b"if"[self.has_other_parameters :][:1])
        for name in ("own", "both", "local"):
            data = data.replace(f"{name}00".encode(), f"{name}{getattr(self, name):02}".encode())
        return data

    def as_object(self, objects):
        data = self.renamed(objects["9.0a" if self.is_for_hopper else "8.0 9.0"])
        for image, cubin in fatbin.payloads(data):
            if image.rstrip("a") == self.lost_gpu and self.lost_kernel is not None:
                data = data.replace(cubin, without_kernel(cubin, self.lost_kernel))
            elif image.rstrip("a") == self.lost_gpu:
                number = struct.pack("<I", int(self.lost_gpu.replace(".", "")))
                at = data.index(number, data.index(cubin) - 128, data.index(cubin))
                data = data[:at] + struct.pack("<I", 120) + data[at + 4 :]
        return data

    def as_cubins(self, cubins):
        own = {gpu: self.renamed(cubins[gpu]) for gpu in GPUS[self.is_for_hopper :]}
        if self.lost_gpu and self.lost_kernel is not None:
            own[self.lost_gpu] = without_kernel(own[self.lost_gpu], self.lost_kernel)
        elif self.lost_gpu:
            del own[self.lost_gpu]
        return own


@dataclass
class Package:
    layout: str
    modules: list[Module] = field(default_factory=list)

    def write(self, folder, samples, release):
        """`release` is a digit, which changes the names that change with a release."""
        objects, cubins = samples
        files = {}
        for index, module in enumerate(self.modules):
            if self.layout in ("named pool", "hashed pool", "embedded"):
                for gpu, data in module.as_cubins(cubins).items():
                    number = gpu.replace(".", "")
                    name = f"m{index}_sm{number}" if self.layout != "hashed pool" else None
                    files[f"pkg/cache/{name or f'{index}x{number}x/k'}.cubin"] = data
            else:
                files[f"m{index}.o"] = module.as_object(objects)
        if "pool" not in self.layout:
            files = self._linked(folder.with_suffix(".objects"), files, release)
        _write_files(folder, files)
        return folder

    def _linked(self, folder, files, release):
        _write_files(folder, files)
        names = list(files)
        if self.layout == "embedded":
            succeed("ld", "-r", "-b", "binary", "-o", "data.o", *names, cwd=folder)
            names = ["data.o"]
        libraries = {
            "bundled": {f"pkg.libs/libown-{release * 8}.so.{release}": names},
            "two libraries": {"pkg/liba.so": names[::2], "pkg/libb.so": names[1::2]},
        }.get(self.layout, {f"pkg/_C.cpython-31{release}.so": names})
        linked = {}
        for name, parts in libraries.items():
            succeed("ld", "-shared", "-s", "-z", "muldefs", "-o", "out.so", *parts, cwd=folder)
            linked[name] = (folder / "out.so").read_bytes()
        return linked


def _write_files(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


LAYOUTS = ("library", "two libraries", "bundled", "named pool", "hashed pool", "embedded")


def random_package(layout, chance):
    """The first module serves every GPU. The others share some kernels, or all, with it."""
    modules = [Module(1, 1, 1)]
    for number in range(2, chance.randint(3, 6)):
        own, both, local = (chance.choice([1, number]) for _ in range(3))
        modules.append(Module(own, both, local, chance.random() < 0.5, chance.random() < 0.3))
    return Package(layout, modules)
