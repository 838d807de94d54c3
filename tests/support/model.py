"""The rules of docs/selection.md once more, with sets and nothing shared with the CMake code."""

import re
from typing import NamedTuple

TEGRA = {53, 62, 72, 87, 88, 110}


def number(text):
    return int(re.match(r"[\d.]+", text)[0].replace(".", ""))


def dotted(name):
    """86 as 8.6, and "90a" as 9.0a."""
    return re.sub(r"(\d[af]?)$", r".\1", str(name))


def present(gpu):
    return 110 if gpu == 101 else gpu


def runs_on(image, gpu):
    own = number(image)
    if re.fullmatch(r"[\d.]+-virtual", image):
        return present(gpu) >= present(own) and gpu >= own
    if re.match(r"[\d.]+a", image) or present(own) in TEGRA or present(gpu) in TEGRA:
        return present(gpu) == present(own)
    return gpu // 10 == own // 10 and gpu >= own


class Entry(NamedTuple):
    number: int
    suffix: str
    ptx: bool

    @classmethod
    def parse(cls, text):
        suffix = re.match(r"[\d.]+([af]?)", text)[1]
        return cls(number(text), suffix, text.endswith("+PTX") and not suffix)

    @property
    def cubin(self):
        return dotted(self.number) + self.suffix

    def written_for(self, gpu):
        if self.ptx:
            return runs_on(f"{self.cubin}-virtual", gpu)
        if self.suffix or present(self.number) in TEGRA:
            return runs_on(self.cubin, gpu)
        return present(gpu) // 10 == self.number // 10 and gpu >= self.number

    def rank(self):
        return present(self.number), ["", "f", "a"].index(self.suffix), self.ptx


class Request:
    """For entries that the toolkit has, spelled N, N+PTX or N-virtual."""

    def __init__(self, entries, supported, fold=()):
        self.supported = supported
        self.cubins = {text.replace("+PTX", "") for text in entries if "virtual" not in text}
        ptx = {text.replace("+PTX", "-virtual") for text in entries} - self.cubins
        self.later = {number(text) for text in ptx if not re.search(r"\d[af]", text)}

        def names(images):
            family = {g for g in supported for i in images if "f" in i and runs_on(i, g)}
            return family | {number(image) for image in images}

        self.named = names(self.cubins | ptx)
        self.ptx_only = self.named - names(self.cubins)
        self.reached = covered_by(self.cubins, supported) - self.named
        kept = {cubin for cubin in self.cubins if f"{cubin}f" not in self.cubins}
        self.images = ptx | {
            cubin
            for cubin in kept
            if number(cubin) not in fold
            or not any(number(i) < number(cubin) and runs_on(i, number(cubin)) for i in kept)
        }


def loaded(images, gpu):
    """What the driver takes, or None."""
    fitting = [image for image in images if runs_on(image, gpu)]
    return max(fitting, key=lambda i: ("virtual" not in i, Entry.parse(i).rank()), default=None)


def covered_by(images, gpus):
    return {gpu for gpu in gpus if any(runs_on(image, gpu) for image in images)}


def _for_gpus(entries, gpus, ptx_only, switches):
    images = set()
    for gpu in sorted(gpus):
        entry = max((e for e in entries if e.written_for(gpu)), key=Entry.rank, default=None)
        if entry is None:
            continue
        own = runs_on(entry.cubin, gpu)
        if entry.ptx and "KEEP_PTX" in switches:
            images.add(f"{entry.cubin}-virtual")
        if entry.ptx and (gpu in ptx_only or ("JIT" in switches and not own)):
            images.add(f"{entry.cubin}-virtual")
        elif own:
            images.add(entry.cubin)
        elif not any(i.endswith(f"({entry.cubin})") and runs_on(i, gpu) for i in images):
            images.add(f"{dotted(gpu)}({entry.cubin})")
    return images


def _needs_suffix(entries, gpu):
    suffixes = [entry.suffix for entry in entries if entry.written_for(gpu)]
    return bool(suffixes) and all(suffixes)


def _pass(image):
    return image.rpartition("(")[2].rstrip(")").removesuffix("-virtual")


def _pass_for_any(entries, request, images, gpu):
    if not _needs_suffix(entries, gpu):
        return gpu
    claimed = {g for g in request.supported for e in entries if not e.ptx and e.written_for(g)}
    free = [g for g in request.supported if g < gpu and g not in claimed]
    existing = [g for g in free if dotted(g) in map(_pass, images)]
    majors = {g // 10 for g in request.supported if _needs_suffix(entries, g)}
    new = [g for g in free if present(g) not in TEGRA and g // 10 not in majors]
    return max(existing or new or [gpu])


def _from_the_request(entries, request, images, covered, switches):
    """What the word any adds to the images of the numbers."""

    def refused(image):
        return _pass(image)[-1].isdigit() and _needs_suffix(entries, number(_pass(image)))

    if entries:
        images = set(images)
        for gpu in request.named - covered:
            if not any(entry.written_for(gpu) for entry in entries):
                image = loaded(request.images, gpu)
                images.add(dotted(gpu) if refused(image) else image)
        later = {g for g in request.later if not any(e.ptx and e.written_for(g) for e in entries)}
        ptx = {f"{dotted(_pass_for_any(entries, request, images, g))}-virtual" for g in later}
        for gpu in sorted(request.reached - covered - covered_by(images, request.reached)):
            image = loaded(request.images, gpu)
            if not refused(image):
                images.add(image)
            elif not covered_by(images | ptx, [gpu]):
                source = _pass_for_any(entries, request, images, number(image))
                images.add(f"{dotted(gpu)}({dotted(source)})")
        images |= ptx
    else:
        needed = (request.named | request.reached) - covered
        images = {i for i in request.images if "virtual" in i or covered_by([i], needed)}
    if "KEEP_PTX" in switches and images and not any(re.search(r"\d-v", i) for i in images):
        highest = max(number(_pass(image)) for image in images)
        images.add(f"{dotted(_pass_for_any(entries, request, images, highest))}-virtual")
    return images


def select(archs, request, switches=(), covered=None):
    """`covered` is None, or the GPUs of the kernels that this one is the fallback for."""
    entries = [Entry.parse(text) for text in archs if text != "any"]
    wanted = request.named | (request.reached if "SERVE_REACHED" in switches else set())
    images = _for_gpus(entries, wanted - (covered or set()), request.ptx_only, switches)
    portable = sorted((entry for entry in entries if entry.ptx), key=Entry.rank)
    for gpu in request.later if portable else ():
        fitting = [entry for entry in portable if entry.written_for(gpu)]
        images.add(f"{(fitting[-1] if fitting else portable[0]).cubin}-virtual")
    if "any" in archs:
        return _from_the_request(entries, request, images, covered or set(), switches)
    if covered is not None:
        gaps = request.reached - covered - covered_by(images, request.reached)
        images |= _for_gpus(entries, gaps, set(), switches)
    return images
