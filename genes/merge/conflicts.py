"""What a merge cannot decide, and the answers that settle it."""

import re
from codecs import BOM_UTF8
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from genes.editing.textarea import as_typed, to_bytes, to_text
from skills.errors import Invalid
from skills.folders import File, Folder

MARKER = re.compile(r"^(?:(?:<{7}|>{7}|\|{7})(?:[ \t].*)?|={7}[ \t]*)$", re.M)


class Cause(StrEnum):
    LINES = "both changed the same lines"
    UNUSABLE = "the changes fit together, but leave it unusable"
    DELETED = "one deleted it, and the other changed or moved it"
    WHOLE = "both changed it, and it is binary or a link"
    NAME = "both moved it, to different places"
    MODE = "both added it, but only one as executable"
    PLACE = "different files, or a file and a folder, need the same name"


class Take(StrEnum):
    OURS = "ours"
    THEIRS = "theirs"
    BOTH = "both"


class Typed(NamedTuple):
    text: str


Answer = Take | Typed


@dataclass(frozen=True, eq=False)
class Conflict:
    """A choice between two sets of files. For a conflict of lines, each side's one file holds only those lines."""

    path: str
    cause: Cause
    ours: Folder
    theirs: Folder
    problem: str = ""
    # The rest is for lines: the whole files, the merged text on either side, and what to start typing from.
    sources: tuple[bytes, bytes] = (b"", b"")
    before: bytes = b""
    after: bytes = b""
    line: int = 0
    draft: bytes = b""

    def __str__(self) -> str:
        place = f"{self.path}, line {self.line}" if self.line else self.path
        return f"{place}: {self.cause}" + (f" ({self.problem.rstrip('.')})" if self.problem else "")

    @property
    def typable(self) -> bool:
        texts = (file.data for file in (*self.ours.values(), *self.theirs.values()))
        return self.cause in (Cause.LINES, Cause.UNUSABLE) and all(to_text(text) is not None for text in texts)

    @property
    def takes(self) -> list[Take]:
        return list(Take) if self.cause == Cause.LINES else [Take.OURS, Take.THEIRS]

    def settle(self, answer: Answer) -> Folder:
        if isinstance(answer, Typed) and self.typable:
            return {self.path: File(self._spelled(as_typed(answer.text)))}
        if answer not in self.takes:
            raise Invalid(f"{self}. Take one side or the other.")
        if answer != Take.BOTH:
            return self.ours if answer == Take.OURS else self.theirs
        ours, theirs = self.ours[self.path].data, self.theirs[self.path].data
        joint = self._in_style("\n") if ours and theirs and not ours.endswith(b"\n") else b""
        return {self.path: File(ours + joint + theirs)}

    def _spelled(self, text: str) -> bytes:
        # A skill about git may show markers on purpose.
        known = {line for source in self.sources for line in MARKER.findall(as_typed(source.decode(errors="replace")))}
        if stray := [line for line in MARKER.findall(text) if line not in known]:
            raise Invalid(f"{self.path}: the text holds the conflict marker {stray[0][:7]}. Remove it.")
        sides = (self.ours[self.path].data, self.theirs[self.path].data)
        ends_line = self.after or all(side.endswith(b"\n") for side in sides if side)
        return self._in_style(text + "\n" if text and ends_line and not text.endswith("\n") else text)

    def _in_style(self, text: str) -> bytes:
        nearby = self.before + self.ours[self.path].data + self.theirs[self.path].data + self.after
        return to_bytes(text, nearby.removeprefix(BOM_UTF8))
