"""The lines that a change adds to one file, as one text that a pattern can search at once."""

from bisect import bisect
from functools import cached_property
from itertools import accumulate

from genes.diff.files import FileChange


class Added:
    def __init__(self, file: FileChange) -> None:
        self.path = file.path
        old, new = file.texts
        self.before = "".join(old)
        # A line that only moved, or only changed its ending, adds nothing.
        known = set(self.before.replace("\r\n", "\n").split("\n"))
        after = "".join(new).replace("\r\n", "\n")
        self._lines = ["" if line in known else line for line in after.split("\n")]
        if "\\\n" in after:
            self._restore_continued(after.split("\n"))
        self.text = "\n".join(self._lines)

    def _restore_continued(self, lines: list[str]) -> None:
        """A command continued with backslashes is new as a whole if any of its lines is."""
        start = 0
        for stop, line in enumerate(lines, 1):
            if not line.endswith("\\"):
                if any(self._lines[start:stop]):
                    self._lines[start:stop] = lines[start:stop]
                start = stop

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(len(line) + 1 for line in self._lines))

    def line_at(self, position: int) -> int:
        return bisect(self._ends, position) + 1
