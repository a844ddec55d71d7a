"""Which lines two texts share."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from rapidfuzz.distance import Indel, LCSseq

# Aligning keeps a bit for each pair of lines, so anything larger is cut in two first.
MAX_ALIGNED_PAIRS = 16_000 * 16_000

Lines = Sequence[str]


class Block(NamedTuple):
    """Old lines that give way to new lines. Either range may be empty."""

    old: range
    new: range


def changed_blocks(old: Lines, new: Lines) -> list[Block]:
    """The changes in order. The lines between them are the same on both sides."""
    blocks = []
    next_old = next_new = 0
    for i, j in [*shared_lines(old, new), (len(old), len(new))]:
        if i > next_old or j > next_new:
            blocks.append(Block(range(next_old, i), range(next_new, j)))
        next_old, next_new = i + 1, j + 1
    return blocks


def shared_lines(old: Lines, new: Lines) -> list[tuple[int, int]]:
    """Rising pairs of indexes of equal lines."""
    codes = {line: code for code, line in enumerate(set(old).intersection(new))}
    old_at = [i for i, line in enumerate(old) if line in codes]
    new_at = [j for j, line in enumerate(new) if line in codes]
    pairs: list[tuple[int, int]] = []
    for i, j, size in _runs([codes[old[i]] for i in old_at], [codes[new[j]] for j in new_at]):
        pairs += zip(old_at[i : i + size], new_at[j : j + size], strict=True)
    return pairs


def count_shared(old: Lines, new: Lines) -> int:
    if len(old) * len(new) > MAX_ALIGNED_PAIRS:
        return len(shared_lines(old, new))
    return LCSseq.similarity(old, new) if old and new else 0


def _runs(old: list[int], new: list[int]) -> Iterator[tuple[int, int, int]]:
    if len(old) * len(new) <= MAX_ALIGNED_PAIRS:
        yield from ((run.a, run.b, run.size) for run in Indel.editops(old, new).as_matching_blocks())
        return
    i, j = _cut(old, new)
    yield from _runs(old[:i], new[:j])
    yield from ((a + i, b + j, size) for a, b, size in _runs(old[i:], new[j:]))


def _cut(old: list[int], new: list[int]) -> tuple[int, int]:
    """A line near the middle that each side has once, or else the middle itself."""
    in_old, in_new = Counter(old), Counter(new)
    middle, quarter = len(old) // 2, len(old) // 4
    for i in chain(range(middle, middle + quarter), range(middle, quarter, -1)):
        if in_old[old[i]] == in_new[old[i]] == 1:
            return i, new.index(old[i])
    return middle, len(new) // 2
