"""Content-addressed storage of skill folders in the database."""

from collections.abc import Iterable, Iterator, Sequence

import zstandard

from skills.bulk import insert_rows
from skills.errors import Conflict
from skills.folders import Entry, File, Folder, snapshot_hash
from skills.models import Blob, Snapshot
from skills.sql import marks, run_sql

READ_BATCH = 500


class Purged(Conflict):
    """The content was purged by a superuser."""


def make_blob(sha256: str, data: bytes) -> Blob:
    return Blob(sha256=sha256, size=len(data), data=zstandard.compress(data, 1))


def make_snapshot(entries: Iterable[Entry]) -> Snapshot:
    ordered = sorted(entries)
    return Snapshot(content_hash=snapshot_hash(ordered), files=ordered)


def save_content(blobs: Sequence[Blob], snapshots: Sequence[Snapshot]) -> None:
    """Store what is not stored yet. The fixed order keeps two PostgreSQL writers from deadlocking."""
    insert_rows(sorted(blobs, key=lambda blob: blob.pk), ignore_conflicts=True)
    insert_rows(sorted(snapshots, key=lambda snapshot: snapshot.pk), ignore_conflicts=True)


def iter_blobs(hashes: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Yield (sha256, bytes) in no set order, leaving out purged blobs."""
    wanted = sorted(set(hashes))
    for start in range(0, len(wanted), READ_BATCH):
        batch = wanted[start : start + READ_BATCH]
        for sha256, data in run_sql(f"SELECT sha256, data FROM skills_blob WHERE sha256 IN ({marks(batch)})", *batch):
            if data is not None:
                yield sha256, zstandard.decompress(data)


def read_blobs(hashes: Iterable[str]) -> dict[str, bytes]:
    return dict(iter_blobs(hashes))


def read_entries(entries: Sequence[Entry]) -> Folder:
    blobs = read_blobs(entry.sha256 for entry in entries)
    if gone := [entry.path for entry in entries if entry.sha256 not in blobs]:
        raise Purged(f"The content of {gone[0]} was purged.")
    return {entry.path: File(blobs[entry.sha256], entry.mode) for entry in entries}


def read_folder(snapshot: Snapshot) -> Folder:
    return read_entries(snapshot.entries)


def read_main(snapshot: Snapshot) -> bytes:
    """The bytes of SKILL.md; none for a revision that was refused its content."""
    return read_mains([snapshot])[0]


def read_mains(snapshots: Sequence[Snapshot]) -> list[bytes]:
    mains = [snapshot.main for snapshot in snapshots]
    blobs = read_blobs(main.sha256 for main in mains if main)
    if gone := [main.path for main in mains if main and main.sha256 not in blobs]:
        raise Purged(f"The content of {gone[0]} was purged.")
    return [blobs[main.sha256] if main else b"" for main in mains]


def purged_hashes() -> set[str]:
    return {sha256 for (sha256,) in run_sql("SELECT sha256 FROM skills_blob WHERE data IS NULL")}


def check_whole(*snapshots: Snapshot) -> None:
    """Refuse a snapshot that has lost a file to a purge."""
    purged = purged_hashes()
    if gone := [entry.path for snapshot in snapshots for entry in snapshot.entries if entry.sha256 in purged]:
        raise Purged(f"The content of {gone[0]} was purged.")
