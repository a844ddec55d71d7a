"""Rehashes every blob and snapshot."""

import hashlib
from collections.abc import Iterable, Iterator
from operator import itemgetter

import zstandard

from genes.models import Event, GeneRevision, Origin
from genes.verify.base import BATCH, batches, streamed
from skills.batches import in_batches
from skills.errors import Invalid
from skills.folders import EXECUTABLE, REGULAR, SYMLINK, Entry, check_path, git_blob_id, is_main, snapshot_hash
from skills.models import Blob, Skill, Snapshot
from skills.sql import marks, run_sql


def _stored(sizes: Iterable[tuple[str, int]]) -> Iterator[tuple[str, bytes | None]]:
    """The bytes of these blobs, or None where they cannot be unpacked. Missing and purged ones are left out."""
    unpacker = zstandard.ZstdDecompressor()
    for batch in in_batches(sizes, itemgetter(1)):
        hashes = [sha256 for sha256, _ in batch]
        query = f"SELECT sha256, size, data FROM skills_blob WHERE sha256 IN ({marks(hashes)}) AND data IS NOT NULL"
        for sha256, size, packed in run_sql(query, *hashes):
            try:
                # A damaged header may claim any size, so it is checked before memory is set aside.
                data = unpacker.decompress(packed) if zstandard.frame_content_size(packed) == size else None
            except (zstandard.ZstdError, TypeError):
                data = None
            yield sha256, data


def check_blobs() -> Iterator[str]:
    for sha256, data in _stored(streamed(Blob.objects.values_list("pk", "size"), BATCH)):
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
    for rows in batches(streamed(Snapshot.objects.values_list("pk", "files"), 100), 100):
        snapshots = {key: [Entry(*file) for file in files] for key, files in rows}
        distinct = {entry for entries in snapshots.values() for entry in entries}
        sizes: dict[str, int] = {}
        for hashes in batches({entry.sha256 for entry in distinct}):
            sizes.update(run_sql(f"SELECT sha256, size FROM skills_blob WHERE sha256 IN ({marks(hashes)})", *hashes))
        unsafe = {path for path in {entry.path for entry in distinct} if not _is_safe(path)}
        for key, entries in snapshots.items():
            if snapshot_hash(entries) != key:
                yield f"Snapshot {key}: is damaged; its list of files no longer matches its hash."
            for path, mode, sha256, size in entries:
                if sizes.get(sha256) != size:
                    yield f"Snapshot {key}: the blob of {path!r} is missing or has another size."
                if path in unsafe or mode not in (REGULAR, EXECUTABLE, SYMLINK):
                    yield f"Snapshot {key}: {path!r} has a forbidden path or mode."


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
        mains = {key: next((Entry(*file) for file in files if is_main(file[0])), None) for key, _, files in rows}
        stored = _stored({(main.sha256, main.size) for main in mains.values() if main})
        ids = {sha256: git_blob_id(data) for sha256, data in stored if data is not None}
        for key, blob_hash, _ in rows:
            if not (main := mains[key]):
                yield f"Revision {key}: has no SKILL.md, yet records no problem."
            elif len(blob_hash) <= 40 and ids.get(main.sha256, blob_hash) != blob_hash:
                yield f"Revision {key}: blob_hash is not the git id of its SKILL.md."
