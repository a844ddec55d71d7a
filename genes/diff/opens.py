"""What a reader has opened. It lives in the address, so that folds open without JavaScript."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from genes.diff.folds import CONTEXT_ROWS, PART_ROWS, opening
from genes.diff.rows import Layout

MAX_OPENS = 24
ROWS = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
LINE = re.compile(r"([LR])([0-9]{1,9})")
WHOLE = re.compile(r"whole([0-9]{1,9})")


class Opened(NamedTuple):
    rows: list[range]
    unclipped: set[int]


def by_file(values: list[str]) -> dict[str, list[str]]:
    """Each value is a file's key and a request: `file`, rows `10-50`, a line `R12`, or a long row `whole7`."""
    requests: dict[str, list[str]] = {}
    for value in values[-MAX_OPENS:]:
        key, _, request = value.partition(":")
        requests[key] = [*requests.pop(key, []), request]
    return requests


def row_range(layout: Layout, text: str) -> range | None:
    match = ROWS.fullmatch(text)
    return range(len(layout.rows))[int(match[1]) : int(match[2])] if match else None


def resolve(layout: Layout, requests: Iterable[str]) -> Opened:
    opened = Opened([], set())
    for request in requests:
        if rows := row_range(layout, request):
            opened.rows.append(opening(layout, rows, PART_ROWS))
        elif whole := WHOLE.fullmatch(request):
            opened.unclipped.add(int(whole[1]))
            opened.rows.append(range(int(whole[1]), int(whole[1]) + 1))
        elif line := LINE.fullmatch(request):
            side = [row.old if line[1] == "L" else row.new for row in layout.rows]
            if (wanted := int(line[2]) - 1) in side:
                index = side.index(wanted)
                opened.rows.append(range(max(0, index - CONTEXT_ROWS), index + CONTEXT_ROWS + 1))
    return opened
