"""The fenced blocks of the README and the docs. docs/development.md says how each kind is run."""

import functools
import re
from dataclasses import dataclass

from support.tools import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(
    r"^(?: *<!-- ([^\n]*) -->\n+)?( *)```(\w*)\n(.*?)^\2```$", re.MULTILINE | re.DOTALL
)


@dataclass
class Block:
    page: str
    line: int
    language: str
    text: str
    # The comment above the block.
    mark: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    def _after(self, words):
        return self.mark.removeprefix(words) if self.mark.startswith(words) else ""

    @property
    def runner(self):
        return self._after("run by ")

    @property
    def file(self):
        return self._after("file ")

    @property
    def on_two_gpus(self):
        return self.mark == "on two GPUs"

    @property
    def is_excerpt(self):
        """Of smfit's own code, which does not run on its own."""
        return self.page == "docs/code.md" and self.language == "cmake"

    @property
    def is_step(self):
        """A file or a command of a page that is followed from top to bottom."""
        is_command = self.language in ("sh", "console") and not self.runner
        return bool(self.file) or (is_command and self.page in walkthroughs())

    @property
    def is_program(self):
        return self.language in ("cpp", "cuda") and "int main(" in self.text and not self.mark


def _read(page):
    text = page.read_text()
    for found in FENCE.finditer(text):
        mark, indent, language, body = found.groups("")
        line = text.count("\n", 0, found.start(3)) + 1
        body = re.sub(f"(?m)^{indent}", "", body)
        yield Block(str(page.relative_to(ROOT)), line, language, body, mark)


@functools.cache
def blocks(page=None):
    return [block for path in PAGES for block in _read(path) if page in (None, block.page)]


def first(page, language):
    return next(block for block in blocks(page) if block.language == language)


def after(block):
    """The page's next block, if there is one."""
    return next((other for other in blocks(block.page) if other.line > block.line), None)


def run_by(test):
    """The texts of the blocks that are marked as run by the test of that name."""
    texts = [block.text for block in blocks() if block.runner.endswith(f"::{test}")]
    assert texts, f"no block is marked as run by {test}"
    return texts


def walkthroughs():
    """The pages that make files, and are followed from top to bottom."""
    return sorted({block.page for block in blocks() if block.file})


def standing_alone(*languages):
    """The blocks that need no other block of their page, and no test of their own."""
    taken = [after(block) for block in blocks() if block.is_program]
    return [
        block
        for block in blocks()
        if block.language in languages
        and not (block.runner or block.is_excerpt or block.is_step or block in taken)
    ]
