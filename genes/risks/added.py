"""The lines that a change adds to one file, as one text that a pattern can search at once."""

from bisect import bisect
from functools import cached_property
from itertools import accumulate

from genes.diff.files import FileChange


class Added:
    def __init__(self, file: FileChange) -> None:
        self.path = file.path
        old, new = file.texts
        # A line that only moved, or only changed its ending, adds nothing.
        known = {line.rstrip("\r\n") for line in old}
        self._lines = ["\n" if line.rstrip("\r\n") in known else line for line in new] if known else new
        self._old = old
        self.text = "".join(self._lines)

    @cached_property
    def before(self) -> str:
        return "".join(self._old)

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(map(len, self._lines)))

    def line_at(self, position: int) -> int:
        return bisect(self._ends, position) + 1
