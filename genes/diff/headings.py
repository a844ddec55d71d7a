"""Which Markdown section a line is in."""

import re
from bisect import bisect

from genes.diff.lines import Lines

MAX_TITLE_CHARS = 60
FENCE = re.compile(r"[ \t]*(?:(?:[-*+]|\d{1,9}[.)]) +)?(`{3,}+(?!.*`)|~{3,})")
HASHES = re.compile(r" {0,3}(#{1,6})[ \t]")
UNDERLINE = re.compile(r" {0,3}(={2,}|-{2,})\s*$")


class Outline:
    """A scan for fences and headings alone: a full Markdown parse would cost more than the whole diff."""

    def __init__(self, lines: Lines) -> None:
        self.starts = [0]
        self.trails: list[dict[int, str]] = [{}]
        body = _body_start(lines)
        if body:
            self.starts, self.trails = [0, body], [{2: "Frontmatter"}, {}]
        fence = ""
        for index in range(body, len(lines)):
            line = lines[index].removeprefix("\ufeff")
            if fence:
                if line.lstrip().startswith(fence) and not line.strip().strip(fence[0]):
                    fence = ""
            elif opening := FENCE.match(line):
                fence = opening[1]
            elif hashes := HASHES.match(line):
                title = line[hashes.end() :].strip()
                bare = title.rstrip("#")
                self._add(index, len(hashes[1]), bare if bare.endswith(" ") else title)
            elif index > body and lines[index - 1][0].isalnum() and (underline := UNDERLINE.match(line)):
                self._add(index - 1, 1 if underline[1][0] == "=" else 2, lines[index - 1])

    def _add(self, index: int, level: int, title: str) -> None:
        title = title.strip()
        if len(title) > MAX_TITLE_CHARS:
            title = title[:MAX_TITLE_CHARS] + "…"
        self.starts.append(index)
        self.trails.append({**{n: above for n, above in self.trails[-1].items() if n < level}, level: title})

    def label(self, index: int) -> str:
        """The two innermost headings above a line, such as "Usage > Retries"."""
        return " > ".join(list(self.trails[bisect(self.starts, index) - 1].values())[-2:])


def _body_start(lines: Lines) -> int:
    if not lines or lines[0].lstrip("\ufeff").rstrip() != "---":
        return 0
    return next((index + 1 for index in range(1, len(lines)) if lines[index].rstrip() == "---"), 0)
