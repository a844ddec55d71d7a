"""A folder that is checked, hashed and compressed, ready to become a revision. This work needs no lock."""

from collections.abc import Mapping
from dataclasses import dataclass

from skills.errors import Invalid
from skills.folders import (
    MAIN_FILE,
    SYMLINK,
    File,
    check_limits,
    check_paths,
    entry_for,
    file_warning,
    git_blob_id,
    main_path,
)
from skills.frontmatter import Manifest, read_manifest
from skills.models import Blob, Snapshot
from skills.slugs import make_slug
from skills.store import make_blob, make_snapshot, read_entries

# A path's new file, or None to delete it.
Changes = Mapping[str, File | None]

# Links and LFS pointers are both smaller than this.
POINTER_BYTES = 1024


@dataclass(frozen=True)
class Draft:
    snapshot: Snapshot
    blobs: list[Blob]
    manifest: Manifest
    blob_hash: str
    warnings: list[str]


def make_draft(changes: Changes, *, slug: str, base: Snapshot | None = None) -> Draft:
    """Apply `changes` to `base`. With no base, `changes` is the whole folder. With no slug, its name will give one."""
    written = {path: file for path, file in changes.items() if file is not None}
    kept = [entry for entry in base.entries if entry.path not in changes] if base else []
    check_limits([*((path, len(file.data)) for path, file in written.items()), *((e.path, e.size) for e in kept)])
    check_paths([*written, *(entry.path for entry in kept)])

    main = main_path([*written, *(entry.path for entry in kept)])
    if main is None:
        raise Invalid(f"files: a skill needs a {MAIN_FILE}.")
    files = read_entries([entry for entry in kept if entry.path == main or entry.size < POINTER_BYTES]) | written
    if files[main].mode == SYMLINK:
        raise Invalid(f"files: {main} must be a file, not a link.")
    slug = slug or make_slug(read_manifest(files[main].data, make_slug("")).name)
    manifest = read_manifest(files[main].data, slug)
    if manifest.problem:
        raise Invalid(f"content: {manifest.problem}")

    entries = [entry_for(path, file) for path, file in written.items()]
    return Draft(
        snapshot=make_snapshot([*kept, *entries]),
        blobs=[make_blob(entry.sha256, written[entry.path].data) for entry in entries],
        manifest=manifest,
        blob_hash=git_blob_id(files[main].data),
        warnings=[*manifest.warnings, *filter(None, (file_warning(*item) for item in sorted(files.items())))],
    )
