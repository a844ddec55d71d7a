"""A skill folder as plain values, and the rules that every stored folder keeps."""

import hashlib
import posixpath
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.conf import settings

from skills.errors import Invalid, TooLarge
from skills.text import storable

REGULAR, EXECUTABLE, SYMLINK = "100644", "100755", "120000"
MAIN_FILE = "SKILL.md"
MAX_PATH_BYTES, MAX_NAME_BYTES = 1024, 255
LFS_POINTER = b"version https://git-lfs.github.com/spec/"


class File(NamedTuple):
    data: bytes
    mode: str = REGULAR


class Entry(NamedTuple):
    path: str
    mode: str
    sha256: str
    size: int


Folder = dict[str, File]


def entry_for(path: str, file: File) -> Entry:
    return Entry(path, file.mode, hashlib.sha256(file.data).hexdigest(), len(file.data))


def snapshot_hash(entries: Iterable[Entry]) -> str:
    listing = "".join(f"{entry.mode} {entry.sha256} {entry.path}\0" for entry in sorted(entries))
    return hashlib.sha256(listing.encode()).hexdigest()


def git_blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def is_main(path: str) -> bool:
    return path.lower() == "skill.md"


def main_path(paths: Iterable[str]) -> str | None:
    """SKILL.md in any letter case. Upper case sorts first, so the standard spelling wins."""
    return min(filter(is_main, paths), default=None)


def check_path(path: str) -> None:
    storable(path, f"path {path!r}")
    # Windows also takes a backslash as a separator, and a drive letter as a root.
    names = path.replace("\\", "/").split("/")
    if not path or path[0] in "/\\" or (names[0][1:] == ":" and len(names) > 1):
        raise Invalid(f"path {path!r}: must be relative to the skill's folder.")
    if ".." in names:
        raise Invalid(f"path {path!r}: leaves the skill's folder.")
    if "" in names or "." in names:
        raise Invalid(f"path {path!r}: has an empty or '.' part.")
    if any(name.lower().rstrip(". ") == ".git" for name in names):
        raise Invalid(f"path {path!r}: .git is reserved for git.")
    if len(path.encode()) > MAX_PATH_BYTES or any(len(name.encode()) > MAX_NAME_BYTES for name in names):
        raise Invalid(f"path {path[:60]!r}…: is too long for a file system.")


def check_paths(paths: Iterable[str]) -> None:
    files = set(paths)
    for path in files:
        check_path(path)
        parent = path
        while parent := posixpath.dirname(parent):
            if parent in files:
                raise Invalid(f"path {path!r}: {parent!r} is a file, not a folder.")


def check_limits(sizes: Sequence[tuple[str, int]]) -> None:
    """Takes (path, size) pairs, so that a caller can refuse before it reads any content."""
    if len(sizes) > settings.MAX_SKILL_FILES:
        raise TooLarge(f"The skill has {len(sizes):,} files; the limit is {settings.MAX_SKILL_FILES:,}.")
    for path, size in sizes:
        limit = settings.MAX_SKILL_MD_BYTES if is_main(path) else settings.MAX_FILE_BYTES
        if size > limit:
            raise TooLarge(f"{path} has {size:,} bytes; the limit is {limit:,}.")
    if (total := sum(size for _, size in sizes)) > settings.MAX_SKILL_BYTES:
        raise TooLarge(f"The skill has {total:,} bytes; the limit is {settings.MAX_SKILL_BYTES:,}.")


def leaves_folder(path: str, target: str) -> bool:
    """Whether a link at `path` points outside the skill's folder."""
    resolved = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
    return resolved.split("/")[0] in {"", ".."}


def file_warning(path: str, file: File) -> str:
    """Say why a revision does not cover what this file stands for, if it does not."""
    if file.mode == SYMLINK and leaves_folder(path, file.data.decode(errors="replace")):
        return f"{path} is a link out of the skill's folder; its target is not part of this revision."
    if file.data.startswith(LFS_POINTER):
        return f"{path} is a Git LFS pointer; its content is not part of this revision."
    return ""
