"""Which rows a page shows now, and which wait behind a link."""

from collections.abc import Iterable
from itertools import groupby
from typing import Literal, NamedTuple

from genes.diff.rows import Layout

PART_ROWS = 250
CONTEXT_ROWS = 3
MIN_FOLDED_ROWS = 4
# A long row counts as several, so that a part is bounded in bytes as well.
CHARS_PER_ROW = 400
MAX_LINE_CHARS = 4_000


class Part(NamedTuple):
    """`rows` are shown. A `fold` hides unchanged rows, and `more` hides changes that did not fit."""

    kind: Literal["rows", "fold", "more"]
    rows: range


def plan(layout: Layout, window: range, budget: int, opened: Iterable[range] = ()) -> list[Part]:
    """Cover `window` with parts that show about `budget` rows, plus the rows that the reader `opened`."""
    wanted = _near_changes(layout)
    forced = bytearray(len(wanted))
    for rows in opened:
        forced[rows.start : rows.stop] = b"\1" * len(forced[rows.start : rows.stop])

    shown = []
    for index in window:
        fits = wanted[index] and budget > 0
        if fits:
            budget -= row_cost(layout, index)
        shown.append(bool(fits or forced[index]))

    parts = []
    start = window.start
    for visible, run in groupby(shown):
        rows = range(start, start + len(list(run)))
        start = rows.stop
        parts.append(Part("rows" if visible else "more" if any(wanted[rows.start : rows.stop]) else "fold", rows))
    return parts


def opening(layout: Layout, rows: range, budget: int) -> range:
    """The first of these rows that one click shows."""
    for index in rows:
        budget -= row_cost(layout, index)
        if budget <= 0:
            return range(rows.start, index + 1)
    return rows


def row_cost(layout: Layout, index: int) -> int:
    old, new, _ = layout.rows[index]
    chars = max(0 if old is None else len(layout.old[old]), 0 if new is None else len(layout.new[new]))
    return 1 + min(chars, MAX_LINE_CHARS) // CHARS_PER_ROW


def _near_changes(layout: Layout) -> bytearray:
    wanted = bytearray()
    for changed, run in groupby(row.changed for row in layout.rows):
        size = len(list(run))
        before = CONTEXT_ROWS if wanted else 0
        after = CONTEXT_ROWS if len(wanted) + size < len(layout.rows) else 0
        folded = size - before - after
        wanted += (
            b"\1" * size if changed or folded < MIN_FOLDED_ROWS else b"\1" * before + bytes(folded) + b"\1" * after
        )
    return wanted
