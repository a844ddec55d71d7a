"""Rehashes every blob and snapshot."""

import hashlib
from collections.abc import Iterator
from typing import Any

import zstandard

from genes.models import Event, GeneRevision, Origin
from genes.verify.base import batches, streamed
from skills.errors import Invalid
from skills.folders import EXECUTABLE, REGULAR, SYMLINK, check_path, git_blob_id, snapshot_hash
from skills.models import Blob, Skill, Snapshot
from skills.sql import marks, run_sql

# Few, because one blob may hold 50 MB.
BLOBS_AT_ONCE = 4


def _unpacked(data: Any, size: int) -> bytes | None:
    """A damaged header may claim any size, so it is checked before memory is set aside."""
    try:
        return zstandard.decompress(data) if zstandard.frame_content_size(data) == size else None
    except (zstandard.ZstdError, TypeError):
        return None


def check_blobs() -> Iterator[str]:
    stored = Blob.objects.filter(data__isnull=False).values_list("pk", "size", "data")
    for sha256, size, packed in streamed(stored, BLOBS_AT_ONCE):
        data = _unpacked(packed, size)
        if data is None or hashlib.sha256(data).hexdigest() != sha256:
            yield f"Blob {sha256}: is damaged; its bytes no longer match its hash and size."


def check_purges() -> Iterator[str]:
    if emptied := set(Blob.objects.filter(data__isnull=True).values_list("pk", flat=True)):
        audited = Event.objects.filter(kind=Event.Kind.PURGE).values_list("data", flat=True)
        for sha256 in sorted(emptied - {data.get("sha256") for data in audited}):
            yield f"Blob {sha256}: its bytes are gone, and no purge is recorded."
        for snapshot in Snapshot.objects.filter(pk__in=Skill.objects.values("snapshot")).iterator(100):
            if any(entry.sha256 in emptied for entry in snapshot.entries):
                yield f"Snapshot {snapshot.pk}: is live but has a purged file."


def check_snapshots() -> Iterator[str]:
    for snapshots in batches(streamed(Snapshot.objects.all(), 100), 100):
        distinct = {entry for snapshot in snapshots for entry in snapshot.entries}
        sizes: dict[str, int] = {}
        for hashes in batches({entry.sha256 for entry in distinct}):
            sizes.update(run_sql(f"SELECT sha256, size FROM skills_blob WHERE sha256 IN ({marks(hashes)})", *hashes))
        unsafe = {path for path in {entry.path for entry in distinct} if not _is_safe(path)}
        for snapshot in snapshots:
            if snapshot_hash(snapshot.entries) != snapshot.pk:
                yield f"Snapshot {snapshot.pk}: is damaged; its list of files no longer matches its hash."
            for path, mode, sha256, size in snapshot.entries:
                if sizes.get(sha256) != size:
                    yield f"Snapshot {snapshot.pk}: the blob of {path!r} is missing or has another size."
                if path in unsafe or mode not in (REGULAR, EXECUTABLE, SYMLINK):
                    yield f"Snapshot {snapshot.pk}: {path!r} has a forbidden path or mode."


def _is_safe(path: str) -> bool:
    try:
        check_path(path)
    except Invalid:
        return False
    return True


def check_git_ids() -> Iterator[str]:
    """A migrated row keeps whatever id it came with, and a SHA-256 repository's ids are longer."""
    usable = GeneRevision.objects.filter(problem="").exclude(origin=Origin.MIGRATION)
    for rows in batches(streamed(usable.values_list("pk", "blob_hash", "snapshot__files"), 100), 100):
        mains = {key: Snapshot(files=files).main for key, _, files in rows}
        stored = Blob.objects.filter(pk__in={main.sha256 for main in mains.values() if main}, data__isnull=False)
        ids = {
            sha256: git_blob_id(data)
            for sha256, size, packed in stored.values_list("pk", "size", "data").iterator(25)
            if (data := _unpacked(packed, size)) is not None
        }
        for key, blob_hash, _ in rows:
            if not (main := mains[key]):
                yield f"Revision {key}: has no SKILL.md, yet records no problem."
            elif len(blob_hash) <= 40 and ids.get(main.sha256, blob_hash) != blob_hash:
                yield f"Revision {key}: blob_hash is not the git id of its SKILL.md."
