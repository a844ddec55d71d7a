"""Skill folders on a disk: writing one, reading one back, and putting one in another's place."""

import ctypes
import hashlib
import os
import stat
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from skills.archives import git_mode
from skills.folders import EXECUTABLE, SYMLINK, Folder

# Left behind by running a skill or looking at it, and made again when needed.
CACHES = frozenset({"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store", "Thumbs.db"})
AT_FDCWD, RENAME_EXCHANGE = -100, 2


def write_folder(root: Path, folder: Folder) -> list[str]:
    """Make `root`. Returns the links that it left out because they lead out of it.

    Nothing is ever opened twice and links come last, so no write follows a link or lands on another file, whichever
    names this disk takes to be the same.
    """
    root.mkdir()
    for parent in {(root / path).parent for path in folder} - {root}:
        parent.mkdir(parents=True, exist_ok=True)
    links = [path for path, file in folder.items() if file.mode == SYMLINK]
    for path, file in folder.items():
        if file.mode != SYMLINK:
            _write_new(root / path, file.data, 0o777 if file.mode == EXECUTABLE else 0o666)
    for path in links:
        os.symlink(os.fsdecode(folder[path].data), root / path)
    escaping = [path for path in links if not Path(os.path.realpath(root / path)).is_relative_to(root)]
    for path in escaping:
        (root / path).unlink()
    return escaping


def _write_new(path: Path, data: bytes, mode: int) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)


def scan(root: Path) -> dict[str, str]:
    """Each file's mode and SHA-256, following no link."""
    return {path: _describe(entry) for path, entry in _walk(os.fspath(root), "")}


def _walk(folder: str, prefix: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    for entry in list(os.scandir(folder)):
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(entry.path, f"{prefix}{entry.name}/")
        else:
            yield prefix + entry.name, entry


def _describe(entry: os.DirEntry[str]) -> str:
    mode = entry.stat(follow_symlinks=False).st_mode
    if stat.S_ISLNK(mode):
        return f"{SYMLINK} {hashlib.sha256(os.fsencode(os.readlink(entry))).hexdigest()}"
    if not stat.S_ISREG(mode):
        return "not a file"
    with open(entry, "rb") as file:
        return f"{git_mode(mode)} {hashlib.file_digest(file, 'sha256').hexdigest()}"


def edits(written: Mapping[str, str], found: Mapping[str, str]) -> list[str]:
    """The paths that were changed, deleted or added since, leaving caches aside."""
    changed = (path for path in written.keys() | found.keys() if written.get(path) != found.get(path))
    return sorted(path for path in changed if path in written or CACHES.isdisjoint(path.split("/")))


def put_in_place(new: Path, target: Path, aside: Path) -> None:
    """Where the disk cannot exchange two folders in one step, the old one waits at `aside` for an instant."""
    if not os.path.lexists(target):
        new.rename(target)
    elif not _exchange(new, target):
        target.rename(aside)
        new.rename(target)


def _exchange(first: Path, second: Path) -> bool:
    one, other = os.fsencode(first), os.fsencode(second)
    if sys.platform == "darwin":
        return bool(ctypes.CDLL(None).renamex_np(one, other, RENAME_EXCHANGE) == 0)
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return rename is not None and rename(AT_FDCWD, one, AT_FDCWD, other, RENAME_EXCHANGE) == 0
