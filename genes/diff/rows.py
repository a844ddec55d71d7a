"""Lines laid side by side: each edited line level with what it became."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

from rapidfuzz import fuzz, process

from genes.diff.lines import Block, Lines, changed_blocks, shared_lines
from genes.diff.moves import COMPARED_CHARS, Move, find_moves

MIN_PAIR_SIMILARITY = 55
# A removed line looks for its partner among the added lines near it. The more changes, the nearer.
PAIRING_COMPARISONS = 30_000
MIN_PAIRING_REACH = 2


class Row(NamedTuple):
    """Indexes into the two sides' lines. None leaves that side empty."""

    old: int | None
    new: int | None
    changed: bool


@dataclass(frozen=True)
class Layout:
    old: Lines
    new: Lines
    rows: list[Row]
    left: dict[int, Move]
    arrived: dict[int, Move]


def lay_out(old: Lines, new: Lines) -> Layout:
    blocks = changed_blocks(old, new)
    moves = find_moves(old, new, blocks)
    left = {move.old + k: move for move in moves for k in range(move.size)}
    arrived = {move.new + k: move for move in moves for k in range(move.size)}
    layout = Layout(old, new, [], left, arrived)
    reach = max(MIN_PAIRING_REACH, PAIRING_COMPARISONS // (1 + 2 * sum(len(block.old) for block in blocks)))

    i = j = 0
    for region in _regions(old, blocks):
        layout.rows.extend(_unchanged(range(i, region[0].old.start), j))
        layout.rows.extend(_region_rows(layout, region, reach))
        i, j = region[-1].old.stop, region[-1].new.stop
    layout.rows.extend(_unchanged(range(i, len(old)), j))
    return layout


def _unchanged(old: range, new_start: int) -> Iterator[Row]:
    return map(Row, old, range(new_start, new_start + len(old)), repeat(False))


def _regions(old: Lines, blocks: list[Block]) -> list[list[Block]]:
    """Changes with only blank lines between them: which blank line matched which was arbitrary."""
    regions: list[list[Block]] = []
    for block in blocks:
        if regions and all(map(str.isspace, old[regions[-1][-1].old.stop : block.old.start])):
            regions[-1].append(block)
        else:
            regions.append([block])
    return regions


def _region_rows(layout: Layout, region: list[Block], reach: int) -> list[Row]:
    """Pair paragraphs across the blank lines, unless that would show more lines as changed."""
    first, last = region[0], region[-1]
    whole = Block(range(first.old.start, last.old.stop), range(first.new.start, last.new.stop))
    rows = _block_rows(layout, whole, reach)
    blanks = len(whole.old) - sum(len(block.old) for block in region)
    if len(region) == 1 or sum(not row.changed for row in rows) == blanks:
        return rows
    rows = []
    i, j = first.old.start, first.new.start
    for block in region:
        rows += _unchanged(range(i, block.old.start), j)
        rows += _block_rows(layout, block, reach)
        i, j = block.old.stop, block.new.stop
    return rows


def _block_rows(layout: Layout, block: Block, reach: int) -> list[Row]:
    rows = []
    i, j = block.old.start, block.new.start
    for a, b in _similar_pairs(layout, block, reach):
        if a > i or b > j:
            rows += _between_pairs(layout, range(i, a), range(j, b))
        rows.append(Row(a, b, layout.old[a] != layout.new[b]))
        i, j = a + 1, b + 1
    return rows + _between_pairs(layout, range(i, block.old.stop), range(j, block.new.stop))


def _similar_pairs(layout: Layout, block: Block, reach: int) -> list[tuple[int, int]]:
    """The likeliest pairs first, dropping any that would cross one already taken."""
    old = [i for i in block.old if i not in layout.left and not layout.old[i].isspace()]
    new = [j for j in block.new if j not in layout.arrived and not layout.new[j].isspace()]
    texts = [layout.new[j][:COMPARED_CHARS] for j in new]
    candidates = []
    for position, i in enumerate(old if new else ()):
        middle = position * len(new) // len(old)
        start = max(0, middle - reach)
        nearby = texts[start : middle + reach + 1]
        text = layout.old[i][:COMPARED_CHARS]
        if best := process.extractOne(text, nearby, scorer=fuzz.ratio, score_cutoff=MIN_PAIR_SIMILARITY):
            candidates.append((-best[1], i, new[start + best[2]]))

    pairs: list[tuple[int, int]] = []
    for _, i, j in sorted(candidates):
        at = bisect(pairs, (i, j))
        if (at == 0 or pairs[at - 1][1] < j) and (at == len(pairs) or j < pairs[at][1]):
            pairs.insert(at, (i, j))
    return pairs


def _between_pairs(layout: Layout, old: range, new: range) -> list[Row]:
    if not (old and new):
        return _unpaired(layout, old, new)
    rows = []
    i, j = old.start, new.start
    for a, b in shared_lines(layout.old[old.start : old.stop], layout.new[new.start : new.stop]):
        rows += _unpaired(layout, range(i, old[a]), range(j, new[b]))
        rows.append(Row(old[a], new[b], False))
        i, j = old[a] + 1, new[b] + 1
    return rows + _unpaired(layout, range(i, old.stop), range(j, new.stop))


def _unpaired(layout: Layout, old: range, new: range) -> list[Row]:
    """Leftovers share rows to save space, but a moved line has a row to itself."""
    rows = []
    i, j = old.start, new.start
    while i in old or j in new:
        take_old = i in old and (i in layout.left or j not in new or j not in layout.arrived)
        take_new = j in new and not (take_old and i in layout.left)
        rows.append(Row(i if take_old else None, j if take_new else None, True))
        i, j = i + take_old, j + take_new
    return rows
