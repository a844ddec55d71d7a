"""Where two lines of history parted."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

Node = TypeVar("Node", bound=Hashable)


class Blend(NamedTuple):
    """Stands for two equally near ancestors: their own merge, as in git."""

    base: "Base"
    left: "Base"
    right: "Base"


# A revision's id, a blend, or nothing for unrelated histories.
Base = str | Blend | None


def ancestors(parents: Mapping[Node, Sequence[Node]], *nodes: Node) -> set[Node]:
    """`nodes` and all that they descend from."""
    found, pending = set(nodes), list(nodes)
    while pending:
        new = set(parents[pending.pop()]) - found
        found |= new
        pending += new
    return found


def nearest_common(parents: Mapping[Node, Sequence[Node]], left: Sequence[Node], right: Sequence[Node]) -> set[Node]:
    """The common ancestors from which no other one descends."""
    common = ancestors(parents, *left) & ancestors(parents, *right)
    return common - {parent for node in common for parent in parents[node]}


def find_base(parents: Mapping[str, Sequence[str]], left: Sequence[str], right: Sequence[str]) -> Base:
    nearest = sorted(nearest_common(parents, left, right))
    base: Base = nearest[0] if nearest else None
    for index, node in enumerate(nearest[1:], 1):
        base = Blend(find_base(parents, nearest[:index], [node]), base, node)
    return base


def revisions_in(base: Base) -> Iterator[str]:
    if isinstance(base, Blend):
        for part in base:
            yield from revisions_in(part)
    elif base:
        yield base
