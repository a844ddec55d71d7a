"""Which skills are live, at one moment.

One statement reads the listing, and all else comes from the immutable snapshots that it names. So an answer shows a
single state of the project, however long it takes to send and whatever is selected meanwhile.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple, TypeVar
from uuid import UUID

import orjson

from skills.delivery.bundle import bundle_digest
from skills.delivery.cache import MB, OVERHEAD, Cache
from skills.folders import File, Folder
from skills.live import live_skills
from skills.models import Snapshot
from skills.store import Purged, read_blobs, read_mains

T = TypeVar("T")
BATCH = 100
BATCH_BYTES = 8 * MB


class Listed(NamedTuple):
    skill_id: str
    slug: str
    name: str
    description: str
    content_hash: str


@dataclass(frozen=True)
class Listing:
    project_id: UUID
    skills: Sequence[Listed]

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(orjson.dumps(self.skills, default=list)).hexdigest()

    @cached_property
    def folders_digest(self) -> str:
        return bundle_digest({skill.slug: skill.content_hash for skill in self.skills})

    @cached_property
    def by_slug(self) -> dict[str, Listed]:
        return {skill.slug: skill for skill in self.skills}


_listings: Cache[Listing] = Cache(32 * MB)


def read_listing(project_id: UUID) -> Listing:
    """In an order that no database's collation can change."""
    rows = live_skills(project_id).values_list("pk", "slug", "name", "description", "snapshot")
    return Listing(project_id, sorted(map(Listed._make, rows), key=attrgetter("slug")))


def current_listing(project_id: UUID, decisions: int) -> Listing:
    """`decisions` is the project's counter, read earlier in this request: the listing is at least that new."""
    if listing := _listings.get(project_id, decisions):
        return listing
    listing = read_listing(project_id)
    size = sum(OVERHEAD + len(skill.name) + len(skill.description) for skill in listing.skills)
    return _listings.put(project_id, listing, size, decisions)


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def snapshots_of(skills: Sequence[Listed]) -> list[Snapshot]:
    found = Snapshot.objects.in_bulk([skill.content_hash for skill in skills])
    return [found[skill.content_hash] for skill in skills]


def with_mains(skills: Sequence[Listed]) -> Iterator[tuple[Listed, Snapshot, bytes]]:
    """Each skill with its list of files and its SKILL.md."""
    for batch in batches(skills):
        snapshots = snapshots_of(batch)
        yield from zip(batch, snapshots, read_mains(snapshots), strict=True)


def with_folders(skills: Sequence[Listed]) -> Iterator[tuple[Listed, Folder]]:
    """Each skill with all its files, read a few megabytes at a time."""
    for batch in batches(skills):
        group, size = [], 0
        for skill, snapshot in zip(batch, snapshots_of(batch), strict=True):
            group.append((skill, snapshot))
            size += sum(entry.size for entry in snapshot.entries)
            if size > BATCH_BYTES:
                yield from _read_group(group)
                group, size = [], 0
        yield from _read_group(group)


def _read_group(group: Sequence[tuple[Listed, Snapshot]]) -> Iterator[tuple[Listed, Folder]]:
    blobs = read_blobs(entry.sha256 for _, snapshot in group for entry in snapshot.entries)
    for skill, snapshot in group:
        if any(entry.sha256 not in blobs for entry in snapshot.entries):
            raise Purged(f"A file of {skill.slug} was purged while it was being read. Try again.")
        yield skill, {entry.path: File(blobs[entry.sha256], entry.mode) for entry in snapshot.entries}
