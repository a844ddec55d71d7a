"""Which files differ between two folders."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from genes.diff.lines import count_shared
from genes.diff.text import MAX_TEXT_BYTES, text_lines
from skills.folders import Entry, main_path

MIN_RENAME_SIMILARITY = 0.5
MAX_RENAME_PAIRS = 2_500

Blobs = Mapping[str, bytes]
Pair = tuple[Entry | None, Entry | None]


@dataclass(frozen=True)
class FileChange:
    """One file on one or both sides. `blobs` need not hold its content: see `unread`."""

    old: Entry | None
    new: Entry | None
    blobs: Blobs

    @property
    def sides(self) -> list[Entry]:
        return [entry for entry in (self.old, self.new) if entry]

    @property
    def path(self) -> str:
        return self.sides[-1].path

    @cached_property
    def key(self) -> str:
        return file_key(self.path)

    @property
    def status(self) -> str:
        if not (self.old and self.new):
            return "added" if self.new else "deleted"
        if self.old.path != self.new.path:
            return "renamed"
        return "mode" if self.same_content else "modified"

    @property
    def same_content(self) -> bool:
        return bool(self.old and self.new and self.old.sha256 == self.new.sha256)

    @property
    def too_large(self) -> bool:
        return any(entry.size > MAX_TEXT_BYTES for entry in self.sides)

    @property
    def unread(self) -> bool:
        return any(entry.sha256 not in self.blobs for entry in self.sides)

    @cached_property
    def old_lines(self) -> list[str] | None:
        return self._lines(self.old)

    @cached_property
    def new_lines(self) -> list[str] | None:
        return self._lines(self.new)

    def _lines(self, entry: Entry | None) -> list[str] | None:
        if entry is None:
            return []
        return text_lines(self.blobs[entry.sha256]) if entry.sha256 in self.blobs else None

    @property
    def binary(self) -> bool:
        return not self.unread and (self.old_lines is None or self.new_lines is None)

    @cached_property
    def texts(self) -> tuple[list[str], list[str]]:
        """What is compared line by line. A binary or unread side has no lines, and does not hide the other's."""
        return ([], []) if self.same_content else (self.old_lines or [], self.new_lines or [])

    @cached_property
    def counts(self) -> tuple[int, int]:
        """Lines added and removed."""
        old, new = self.texts
        shared = count_shared(old, new)
        return len(new) - shared, len(old) - shared


def file_key(path: str) -> str:
    """A file's anchor, the same in every diff."""
    return "f" + hashlib.sha256(path.encode()).hexdigest()[:10]


def changed_entries(old: Iterable[Entry], new: Iterable[Entry]) -> list[Pair]:
    """The paths that differ, SKILL.md first."""
    before, after = {entry.path: entry for entry in old}, {entry.path: entry for entry in new}
    main = main_path(after)
    paths = sorted(before.keys() | after.keys(), key=lambda path: (path != main, path))
    return [(before.get(path), after.get(path)) for path in paths if before.get(path) != after.get(path)]


def file_changes(pairs: list[Pair], blobs: Blobs) -> list[FileChange]:
    """`pairs`, with a deleted and an added file joined into a rename where their content is alike."""
    deleted = [old for old, new in pairs if old and not new]
    added = [new for old, new in pairs if new and not old]
    sources = _exact_renames(deleted, added)
    taken = set(sources.values())
    sources |= _edited_renames([e for e in deleted if e not in taken], [e for e in added if e not in sources], blobs)
    taken = set(sources.values())
    return [FileChange(sources.get(new, old) if new else old, new, blobs) for old, new in pairs if old not in taken]


def _exact_renames(deleted: list[Entry], added: list[Entry]) -> dict[Entry, Entry]:
    by_hash = defaultdict(list)
    for entry in reversed(deleted):
        by_hash[entry.sha256].append(entry)
    return {entry: by_hash[entry.sha256].pop() for entry in added if entry.size and by_hash[entry.sha256]}


def _edited_renames(deleted: list[Entry], added: list[Entry], blobs: Blobs) -> dict[Entry, Entry]:
    if not 0 < len(deleted) * len(added) <= MAX_RENAME_PAIRS:
        return {}
    lines = {entry: set(filter(str.strip, text_lines(blobs.get(entry.sha256, b"")) or ())) for entry in deleted + added}
    scored = [
        (len(lines[old] & lines[new]) / max(len(lines[old]), len(lines[new]), 1), old, new)
        for old, new in product(deleted, added)
    ]
    sources: dict[Entry, Entry] = {}
    for score, old, new in sorted(scored, reverse=True):
        if score >= MIN_RENAME_SIMILARITY and new not in sources and old not in sources.values():
            sources[new] = old
    return sources
