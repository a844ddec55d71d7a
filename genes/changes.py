"""What changed between stored snapshots. An old hash of None stands for an empty folder."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from django.core.cache import cache

from genes.diff.comparison import MAX_COMPARED_BYTES, Comparison, Summary, blobs_to_read
from genes.diff.files import FileChange, changed_entries
from genes.diff.patch import write_patch
from genes.risks.flags import Flag
from genes.risks.scan import scan
from skills.folders import Entry, File, Folder
from skills.models import Snapshot
from skills.store import read_blobs, read_entries

Hashes = tuple[str | None, str]
Result = TypeVar("Result")


def summaries(pairs: Iterable[Hashes]) -> dict[Hashes, Summary]:
    return _cached("summary", pairs, lambda comparison: comparison.summary)


def risks_by_pair(pairs: Iterable[Hashes]) -> dict[Hashes, list[Flag]]:
    """Flags without their `detail`, which may quote content that is purged later."""
    return _cached("risks", pairs, lambda comparison: [flag._replace(detail="") for flag in scan(comparison)])


def risks(old_hash: str | None, new_hash: str) -> list[Flag]:
    return risks_by_pair([(old_hash, new_hash)])[old_hash, new_hash]


def compare(old: Snapshot | None, new: Snapshot) -> Comparison:
    before = old.entries if old else []
    return Comparison(before, new.entries, read_blobs(blobs_to_read(changed_entries(before, new.entries))))


def compare_file(old: Entry | None, new: Entry | None) -> FileChange:
    return FileChange(old, new, read_blobs(blobs_to_read([(old, new)])))


def unified(old_hash: str | None, new_hash: str) -> str:
    """A diff to read, in which binary, purged and very large files are only named."""
    entries = _entries([(old_hash, new_hash)])
    pairs = changed_entries(entries[old_hash], entries[new_hash])
    wanted = blobs_to_read(pairs)
    blobs = read_blobs(wanted)
    notes = {
        entry.path: "was purged" if entry.sha256 in wanted else "differs, and is past the size limit of a diff"
        for pair in pairs
        for entry in pair
        if entry and entry.sha256 not in blobs
    }
    old, new = (
        {entry.path: File(blobs[entry.sha256], entry.mode) for entry in side if entry.path not in notes}
        for side in _changed_sides(entries[old_hash], entries[new_hash])
    )
    named = "".join(f"The content of {path!r} {note}.\n" for path, note in notes.items())
    return named + write_patch(old, new, binary=False).decode(errors="replace")


def changed_folders(old: Snapshot | None, new: Snapshot) -> tuple[Folder, Folder]:
    """The files that differ, as each side has them."""
    before, after = _changed_sides(old.entries if old else [], new.entries)
    return read_entries(before), read_entries(after)


def _changed_sides(old: list[Entry], new: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    return list(set(old) - set(new)), list(set(new) - set(old))


def _cached(name: str, pairs: Iterable[Hashes], derive: Callable[[Comparison], Result]) -> dict[Hashes, Result]:
    keys = {pair: f"{name}:{pair[0]}:{pair[1]}" for pair in pairs}
    found = cache.get_many(keys.values())
    missing = [pair for pair, key in keys.items() if key not in found]
    fresh = {keys[pair]: derive(comparison) for pair, comparison in _comparisons(missing)}
    cache.set_many(fresh, timeout=None)
    found |= fresh
    return {pair: found[key] for pair, key in keys.items()}


def _comparisons(pairs: list[Hashes]) -> Iterator[tuple[Hashes, Comparison]]:
    """Content is read for many pairs at once, as far as memory allows."""
    entries = _entries(pairs)
    batches: list[dict[Hashes, dict[str, int]]] = []
    room = 0
    for old, new in pairs:
        sizes = blobs_to_read(changed_entries(entries[old], entries[new]))
        if not batches or sum(sizes.values()) > room:
            batches.append({})
            room = MAX_COMPARED_BYTES
        batches[-1][old, new] = sizes
        room -= sum(sizes.values())
    for batch in batches:
        blobs = read_blobs(sha256 for sizes in batch.values() for sha256 in sizes)
        for (old, new), sizes in batch.items():
            own = {sha256: blobs[sha256] for sha256 in sizes if sha256 in blobs}
            yield (old, new), Comparison(entries[old], entries[new], own)


def _entries(pairs: list[Hashes]) -> dict[str | None, list[Entry]]:
    snapshots = Snapshot.objects.in_bulk({content_hash for pair in pairs for content_hash in pair if content_hash})
    return {None: [], **{content_hash: snapshot.entries for content_hash, snapshot in snapshots.items()}}
