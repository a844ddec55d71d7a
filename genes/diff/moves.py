"""Blocks that left one place and arrived at another, perhaps edited on the way."""

from collections import defaultdict
from typing import NamedTuple

from rapidfuzz import fuzz

from genes.diff.lines import Block, Lines

MIN_SEED_CHARS = 8
MIN_MOVED_CHARS = 40
MIN_EDITED_SIMILARITY = 65
MAX_DESTINATIONS = 3
COMPARED_CHARS = 400


class Move(NamedTuple):
    old: int
    new: int
    size: int


def find_moves(old: Lines, new: Lines, blocks: list[Block]) -> list[Move]:
    removed = {i for block in blocks for i in block.old}
    added = {j for block in blocks for j in block.new}
    arrivals = defaultdict(list)
    for j in sorted(added):
        if _weight(new[j]) >= MIN_SEED_CHARS:
            arrivals[new[j]].append(j)

    def reach(i: int, j: int, step: int) -> int:
        """How many lines beyond (i, j) travelled with it. Blank lines count only between such lines."""
        size = distance = 0
        while 0 <= (i := i + step) < len(old) and 0 <= (j := j + step) < len(new):
            distance += 1
            if old[i].isspace() and new[j].isspace():
                continue
            if i not in removed or j not in added or not _alike(old[i], new[j]):
                break
            size = distance
        return size

    def grow(i: int, j: int) -> Move:
        before = reach(i, j, -1)
        return Move(i - before, j - before, before + 1 + reach(i, j, 1))

    moves = []
    tried_until = 0
    for i in sorted(removed):
        destinations = arrivals.get(old[i], ())
        if i < tried_until or len(destinations) > MAX_DESTINATIONS:
            continue
        if not (found := [grow(i, j) for j in destinations if j in added]):
            continue
        move = max(found, key=lambda move: move.size)
        tried_until = move.old + move.size
        pairs = [(move.old + k, move.new + k) for k in range(move.size)]
        if sum(_weight(old[a]) for a, b in pairs if old[a] == new[b]) >= MIN_MOVED_CHARS:
            moves.append(move)
            for a, b in pairs:
                removed.discard(a)
                added.discard(b)
    return moves


def _alike(old: str, new: str) -> bool:
    return old == new or fuzz.ratio(old[:COMPARED_CHARS], new[:COMPARED_CHARS]) >= MIN_EDITED_SIMILARITY


def _weight(line: str) -> int:
    """A Chinese character says about as much as three letters, and takes three bytes."""
    return len(line.strip(" \t\r\n|-=`").encode("utf-8", "replace"))
