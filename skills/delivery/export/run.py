"""Makes a folder hold what is live. Everything is fetched and written aside before the first skill is touched."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from skills.delivery.export.disk import edits, put_in_place, scan, write_folder
from skills.delivery.export.record import OWN_PREFIX, Version, Written, read_record, write_record
from skills.delivery.export.sources import Source
from skills.errors import Refused
from skills.folders import Folder, entry_for, snapshot_hash

LOCK, SCRATCH = f"{OWN_PREFIX}-export.lock", f"{OWN_PREFIX}-scratch"
EDITS_NAMED = 3


@dataclass
class Report:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def export_skills(source: Source, folder: Path, *, force: bool = False) -> Report:
    """A skill that cannot be replaced is reported, and holds up no other. `force` discards local edits."""
    root = Path(os.path.realpath(folder))
    try:
        root.mkdir(parents=True, exist_ok=True)
        # Fetching under the lock keeps a slow export from writing older skills over a quick one's.
        with FileLock(root / LOCK), _scratch(root) as scratch:
            return _Export(source, root, scratch, force).run()
    except OSError as error:
        raise Refused(f"Could not export to {folder}: {error}") from error


@contextmanager
def _scratch(root: Path) -> Iterator[Path]:
    _clear_scratch(root)
    (root / SCRATCH / "replaced").mkdir(parents=True)
    try:
        yield root / SCRATCH
    finally:
        _clear_scratch(root)


def _clear_scratch(root: Path) -> None:
    """Also puts back a skill that was moved aside and never got its successor."""
    scratch, replaced = root / SCRATCH, root / SCRATCH / "replaced"
    if scratch.is_symlink() or replaced.is_symlink():
        raise Refused(f"{scratch} is not this command's own folder. Delete it.")
    for old in replaced.iterdir() if replaced.is_dir() else ():
        if not os.path.lexists(root / old.name):
            old.rename(root / old.name)
    if scratch.exists():
        shutil.rmtree(scratch)


class _Export:
    def __init__(self, source: Source, root: Path, scratch: Path, force: bool) -> None:
        self.source, self.root, self.scratch, self.force = source, root, scratch, force
        # A link cannot guess this name, so one that stays inside its skill here also does in the skill's real place.
        self.stage = Path(tempfile.mkdtemp(dir=scratch))
        self.record = read_record(root)
        self.report = Report()

    def run(self) -> Report:
        mine = [slug for slug, written in self.record.items() if written.project_id == self.source.project_id]
        held = {slug: version for slug in mine if (version := self._intact(slug))}
        live, staged = self._fetch({slug: version.content_hash for slug, version in held.items()})
        # Removals come first: on a disk that ignores case, one may free the name that a new skill needs.
        gone = sorted(set(mine) - live)
        for slug in gone:
            self._remove(slug)
        for slug in self.report.unchanged:
            self.record[slug].versions = [held[slug]]
        claimed = {slug: version for slug, version in staged.items() if self._claim(slug, version)}
        if claimed:
            write_record(self.root, self.record, self.scratch)
        for slug, version in claimed.items():
            self._replace(slug, version)
        if claimed or gone:
            write_record(self.root, self.record, self.scratch)
        return self.report

    def _fetch(self, held: dict[str, str]) -> tuple[set[str], dict[str, Version]]:
        live, staged = set(), {}
        for slug, folder in self.source.skills(held, self.scratch):
            live.add(slug)
            if folder is None or (content_hash := _hash_of(folder)) == held.get(slug):
                self.report.unchanged.append(slug)
            elif (files := self._stage(slug, folder)) is not None:
                staged[slug] = Version(content_hash, files)
        return live, staged

    def _stage(self, slug: str, folder: Folder) -> dict[str, str] | None:
        try:
            escaping = write_folder(self.stage / slug, folder)
        except (FileExistsError, NotADirectoryError):
            self.report.refused[slug] = "it has names that this disk takes to be the same, such as a.md and A.md."
            return None
        except (ValueError, FileNotFoundError):
            self.report.refused[slug] = "it has a link with no usable target."
            return None
        self.report.warnings += [f"{slug}: left out {path!r}, a link out of the skill's folder." for path in escaping]
        return scan(self.stage / slug)

    def _claim(self, slug: str, version: Version) -> bool:
        """Note the coming version beside the present one, so that either is recognised after a kill."""
        written = self.record.get(slug)
        if not os.path.lexists(self.root / slug):
            self.record[slug] = Written(self.source.project_id, self.source.project, [version])
        elif not written:
            self.report.refused[slug] = "it is there already, and no export wrote it. Move it away."
        elif written.project_id != self.source.project_id:
            self.report.refused[slug] = f"it was exported from another project, {written.project!r}."
        elif version not in written.versions:
            written.versions.append(version)
        return slug not in self.report.refused

    def _replace(self, slug: str, version: Version) -> None:
        exists = os.path.lexists(self.root / slug)
        if not exists or self._may_discard(slug):
            put_in_place(self.stage / slug, self.root / slug, self.scratch / "replaced" / slug)
            self.record[slug].versions = [version]
            (self.report.updated if exists else self.report.added).append(slug)

    def _remove(self, slug: str) -> None:
        if os.path.lexists(self.root / slug):
            if not self._may_discard(slug):
                self.report.refused[slug] = f"it is no longer live, but {self.report.refused[slug]}"
                return
            (self.root / slug).rename(Path(tempfile.mkdtemp(dir=self.scratch)) / slug)
            self.report.removed.append(slug)
        del self.record[slug]

    def _may_discard(self, slug: str) -> bool:
        """Looks at the folder again, at the last moment: the download may have taken a while."""
        if (found := self._found(slug)) is None:
            self.report.refused[slug] = "a link or a file has taken its place. Move that away."
            return False
        changed = min((edits(version.files, found) for version in self.record[slug].versions), key=len, default=["."])
        if changed and not self.force:
            named = ", ".join(map(repr, changed[:EDITS_NAMED])) + (", …" if len(changed) > EDITS_NAMED else "")
            self.report.refused[slug] = f"it has local edits ({named}). Move them away, or discard them with --force."
            return False
        return True

    def _intact(self, slug: str) -> Version | None:
        if (found := self._found(slug)) is None:
            return None
        return next((version for version in self.record[slug].versions if not edits(version.files, found)), None)

    def _found(self, slug: str) -> dict[str, str] | None:
        target = self.root / slug
        return scan(target) if target.is_dir() and not target.is_symlink() else None


def _hash_of(folder: Folder) -> str:
    return snapshot_hash(entry_for(path, file) for path, file in folder.items())
