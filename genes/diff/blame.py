"""Which version brought each line."""

from collections.abc import Iterable
from typing import TypeVar

from genes.diff.lines import Lines, shared_lines

Version = TypeVar("Version")


def blame(version: Version, lines: Lines, ancestors: Iterable[tuple[Version, Lines]]) -> list[Version]:
    """`ancestors` run from the parent back, and are read only while a line is still unexplained."""
    origins = [version] * len(lines)
    traced = {index: index for index in range(len(lines))}
    for ancestor, earlier in ancestors:
        if earlier is not lines:
            traced = {i: traced[j] for i, j in shared_lines(earlier, lines) if j in traced}
        if not traced:
            break
        for index in traced.values():
            origins[index] = ancestor
        lines = earlier
    return origins
