"""Lays a revision graph out in lanes, newest row first."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class LaneRow:
    lane: int  # Where the node sits.
    arriving: list[int]  # Lanes that come down from its children and end in it.
    passing: list[int]  # Lanes that run by.
    leaving: list[int]  # Lanes that lead on to its parents.


def lay_out(nodes: Iterable[tuple[int, Sequence[int]]], awaited: Sequence[int] = ()) -> list[LaneRow]:
    """`nodes` are (version, parents); `awaited` are versions whose children lie above the first row."""
    lanes: list[int | None] = list(awaited)
    rows = []
    for version, parents in nodes:
        arriving = [lane for lane, target in enumerate(lanes) if target == version]
        lanes = [None if target == version else target for target in lanes]
        passing = [lane for lane, target in enumerate(lanes) if target is not None]
        own = arriving[0] if arriving else _free(lanes)
        rows.append(LaneRow(own, arriving, passing, [_route(lanes, own, parent) for parent in parents]))
    return rows


def _free(lanes: list[int | None]) -> int:
    if None not in lanes:
        lanes.append(None)
    return lanes.index(None)


def _route(lanes: list[int | None], own: int, parent: int) -> int:
    """Siblings share the lane to their parent, which keeps a hundred of them two lanes wide."""
    if parent in lanes[:own]:
        return lanes.index(parent)
    lane = own if lanes[own] is None else lanes.index(parent) if parent in lanes else _free(lanes)
    lanes[lane] = parent
    return lane
