"""Merging whole folders."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from genes.diff.files import changed_entries, file_changes
from genes.merge.ancestry import Base, Blend
from genes.merge.conflicts import Cause, Conflict
from genes.merge.files import Pieces, Settle, Track, Version, either, merge_file
from skills.folders import File, Folder, entry_for, is_main

# Stands where two ancestors disagree. It equals neither side, so the sides conflict there unless they agree.
UNDECIDED = b"<<<<<<< undecided >>>>>>>\n"

Outcome = Pieces | Conflict


@dataclass(frozen=True)
class Merge:
    outcomes: list[Outcome]

    @cached_property
    def conflicts(self) -> list[Conflict]:
        """In a fixed order, SKILL.md first."""
        found = [c for each in self.outcomes for c in (each.conflicts if isinstance(each, Pieces) else [each])]
        return sorted(found, key=lambda conflict: (not is_main(conflict.path), conflict.path))

    def folder(self, settle: Settle) -> Folder:
        """The merged folder, with what `settle` gives for each conflict."""
        parts = (each.assemble(settle) if isinstance(each, Pieces) else settle(each) for each in self.outcomes)
        return {path: file for part in parts for path, file in part.items()}


def merge_folders(base: Folder, ours: Folder, theirs: Folder) -> Merge:
    merged = ((track, merge_file(track)) for track in _tracks(base, ours, theirs))
    groups = [([track], outcome) for track, outcome in merged if outcome]
    # Choosing a side for files that collide can bring back a path that collides with yet another file.
    while collisions := _collisions([outcome for _, outcome in groups]):
        joined: list[tuple[list[Track], Outcome]] = []
        taken: set[int] = set()
        for path, indexes in collisions:
            if taken.isdisjoint(indexes):
                taken |= indexes
                tracks = [track for index in sorted(indexes) for track in groups[index][0]]
                joined.append((tracks, either(path, Cause.PLACE, tracks)))
        groups = [group for index, group in enumerate(groups) if index not in taken] + joined
    return Merge([outcome for _, outcome in groups])


def base_folder(base: Base, folders: Mapping[str, Folder]) -> Folder:
    if not isinstance(base, Blend):
        return folders[base] if base else {}
    return merge_folders(*(base_folder(part, folders) for part in base)).folder(_undecided)


def _undecided(conflict: Conflict) -> Folder:
    if conflict.cause == Cause.MODE:
        return {conflict.path: File(b"", "undecided")}
    if conflict.cause == Cause.NAME:
        return {conflict.path: File(b"")}
    return dict.fromkeys(conflict.ours | conflict.theirs, File(UNDECIDED))


def _tracks(base: Folder, ours: Folder, theirs: Folder) -> Iterator[Track]:
    our_moves, their_moves = _renames(base, ours), _renames(base, theirs)
    for path in sorted(base):
        yield Track(_at(base, path), _at(ours, our_moves.get(path, path)), _at(theirs, their_moves.get(path, path)))
    our_new = {path: ours[path] for path in ours.keys() - base.keys() - set(our_moves.values())}
    their_new = {path: theirs[path] for path in theirs.keys() - base.keys() - set(their_moves.values())}
    for path in sorted(our_new | their_new):
        yield Track(None, _at(our_new, path), _at(their_new, path))


def _at(folder: Folder, path: str) -> Version | None:
    return Version(path, folder[path]) if path in folder else None


def _renames(old: Folder, new: Folder) -> dict[str, str]:
    gone = {entry_for(path, old[path]): old[path].data for path in old.keys() - new.keys()}
    come = {entry_for(path, new[path]): new[path].data for path in new.keys() - old.keys()}
    blobs = {entry.sha256: data for entry, data in (gone | come).items()}
    changes = file_changes(changed_entries(gone, come), blobs)
    return {change.old.path: change.new.path for change in changes if change.old and change.new}


def _collisions(outcomes: list[Outcome]) -> list[tuple[str, set[int]]]:
    """Each path that several outcomes may need, as a file or as a folder, with their indexes."""
    claims: dict[str, set[int]] = defaultdict(set)
    for index, outcome in enumerate(outcomes):
        place = outcome.path if isinstance(outcome, Pieces) else outcome
        for path in [place] if isinstance(place, str) else place.ours | place.theirs:
            claims[path].add(index)
    rivals = {path: set(indexes) for path, indexes in claims.items()}
    for path, indexes in claims.items():
        while path := posixpath.dirname(path):
            if path in rivals:
                rivals[path] |= indexes
    # A file that one side moved and the other copied arrives twice, the same.
    return sorted((path, found) for path, found in rivals.items() if _differ([outcomes[index] for index in found]))


def _differ(outcomes: list[Outcome]) -> bool:
    return any(outcome != outcomes[0] for outcome in outcomes)
