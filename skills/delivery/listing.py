"""Which skills are live, at one moment.

One statement reads the listing, and all else comes from the immutable snapshots that it names. So an answer shows a
single state of the project, however long it takes to send and whatever is selected meanwhile.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, TypeVar
from uuid import UUID

import orjson

from skills.batches import in_batches
from skills.delivery.bundle import bundle_digest
from skills.delivery.cache import MB, OVERHEAD, Cache
from skills.delivery.split import Split
from skills.folders import File, Folder
from skills.live import live_skills
from skills.models import Snapshot
from skills.store import Purged, read_blobs, read_mains

T = TypeVar("T")
BATCH = 100


class Listed(NamedTuple):
    skill_id: str
    slug: str
    name: str
    description: str
    content_hash: str


class Trial(NamedTuple):
    """A skill with a running experiment."""

    place: int  # Among the listing's skills.
    split: Split
    arms: Sequence[Listed]


@dataclass(frozen=True)
class Listing:
    project_id: UUID
    skills: Sequence[Listed]
    trials: Sequence[Trial] = ()
    # Of a subject's listing: the shared one that it was made from, and the arms that replaced its rows.
    shared: "Listing | None" = None
    swapped: Sequence[Listed] = ()

    def for_subject(self, subject: str) -> "Listing":
        """With the subject's arms in place of the live revisions."""
        if not subject:
            return self
        arms = ((place, arms[split.position(subject)]) for place, split, arms in self.trials)
        if not (swaps := {place: arm for place, arm in arms if arm != self.skills[place]}):
            return self
        skills = list(self.skills)
        for place, arm in swaps.items():
            skills[place] = arm
        return Listing(self.project_id, skills, shared=self, swapped=list(swaps.values()))

    def cache_key(self, route: str) -> tuple[str, UUID] | None:
        """Experiments multiply the subjects' listings without limit, so only the shared one's answers are kept."""
        return None if self.shared else (route, self.project_id)

    @cached_property
    def digest(self) -> str:
        if self.shared:
            return hashlib.sha256(orjson.dumps([self.shared.digest, self.swapped], default=list)).hexdigest()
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
    arm_columns = (
        f"arms__{name}" for name in ("position", "experiment_id", "weight", "name", "description", "snapshot")
    )
    rows = live_skills(project_id).values_list("pk", "slug", "name", "description", "snapshot", *arm_columns)
    skills: list[Listed] = []
    trials = []
    for live, group in groupby(sorted(rows, key=itemgetter(1, 5)), key=itemgetter(slice(5))):
        _, experiment_ids, weights, *columns = zip(*(row[5:] for row in group), strict=True)
        if experiment_ids[0]:
            arms = [Listed(live[0], live[1], *arm) for arm in zip(*columns, strict=True)]
            trials.append(Trial(len(skills), Split(experiment_ids[0], weights), arms))
        skills.append(Listed._make(live))
    return Listing(project_id, skills, trials)


def current_listing(project_id: UUID, decisions: int) -> Listing:
    """`decisions` is the project's counter, read earlier in this request: the listing is at least that new."""
    if listing := _listings.get(project_id, decisions):
        return listing
    listing = read_listing(project_id)
    held = [*listing.skills, *(arm for trial in listing.trials for arm in trial.arms)]
    size = sum(OVERHEAD + len(skill.name) + len(skill.description) for skill in held)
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
        pairs = zip(batch, snapshots_of(batch), strict=True)
        for group in in_batches(pairs, lambda pair: sum(entry.size for entry in pair[1].entries)):
            yield from _read_group(group)


def _read_group(group: Sequence[tuple[Listed, Snapshot]]) -> Iterator[tuple[Listed, Folder]]:
    blobs = read_blobs(entry.sha256 for _, snapshot in group for entry in snapshot.entries)
    for skill, snapshot in group:
        if any(entry.sha256 not in blobs for entry in snapshot.entries):
            raise Purged(f"A file of {skill.slug} was purged while it was being read. Try again.")
        yield skill, {entry.path: File(blobs[entry.sha256], entry.mode) for entry in snapshot.entries}
