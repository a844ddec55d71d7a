"""Commits and the files that they change. Only plumbing commands are used, so no user's configuration alters them."""

import os
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import IO, NamedTuple

from skills.git.process import Git, GitError

SUBMODULE = "160000"
_DELETED = b"000000"
_LAST_SECOND = int(datetime(9999, 1, 1, tzinfo=UTC).timestamp())


class Commit(NamedTuple):
    sha: str
    parent: str = ""
    author: str = ""
    email: str = ""
    date: datetime | None = None  # None when git holds one that no calendar has.
    subject: str = ""


class Item(NamedTuple):
    """What a path holds."""

    mode: str
    oid: str


Changes = dict[str, Item | None]


def read_commits(git: Git, head: str, since: str = "") -> list[Commit]:
    """The first-parent line from `since` (left out) to `head`, oldest first."""
    options = ["--first-parent", "--reverse", "--encoding=UTF-8", "--format=%P%x00%an%x00%ae%x00%at%x00%s"]
    return parse_commits(git.run("rev-list", *options, head, *([f"^{since}"] if since else []), "--"))


def parse_commits(output: bytes) -> list[Commit]:
    lines = output.decode(errors="replace").split("\n")
    commits = []
    for header, fields in zip(lines[::2], lines[1::2], strict=False):
        if not header.startswith("commit ") or fields.count("\0") != 4:
            raise GitError("git described a commit in a way that cannot be read.")
        parents, author, email, seconds, subject = fields.split("\0")
        commits.append(Commit(header[7:], parents.partition(" ")[0], author, email, _date(seconds), subject))
    return commits


def _date(seconds: str) -> datetime | None:
    valid = seconds.isascii() and seconds.isdigit() and len(seconds) < 20 and int(seconds) < _LAST_SECOND
    return datetime.fromtimestamp(int(seconds), UTC) if valid else None


def read_tree(git: Git, commit: str) -> Changes:
    files: Changes = {}
    for row in git.run("ls-tree", "-r", "-z", "--full-tree", commit).split(b"\0")[:-1]:
        details, _, path = row.partition(b"\t")
        mode, _, oid = details.decode().split()
        files[os.fsdecode(path)] = Item(mode, oid)
    return files


def read_changes(git: Git, commits: list[Commit]) -> Iterator[tuple[Commit, Changes]]:
    """Each commit that changes something against its first parent."""
    by_sha = {commit.sha: commit for commit in commits}
    options = ["--stdin", "-r", "-z", "--raw", "--root", "--no-renames", "--no-abbrev", "--ignore-submodules=none"]
    with git.stream("diff-tree", *options, lines=(f"{c.sha} {c.parent}".strip() for c in commits)) as output:
        for sha, changes in parse_changes(_fields(output)):
            yield by_sha[sha], changes


def parse_changes(fields: Iterable[bytes]) -> Iterator[tuple[str, Changes]]:
    sha, rest = "", iter(fields)
    changes: Changes = {}
    for field in rest:
        if not field.startswith(b":"):
            if changes:
                yield sha, changes
            sha, changes = field.decode("latin-1"), {}
            continue
        words, path = field.split(), next(rest, None)
        if len(words) != 5 or path is None:
            raise GitError("git described a change in a way that cannot be read.")
        item = None if words[1] == _DELETED else Item(words[1].decode("latin-1"), words[3].decode("latin-1"))
        changes[os.fsdecode(path)] = item
    if changes:
        yield sha, changes


def _fields(output: IO[bytes]) -> Iterator[bytes]:
    unfinished = b""
    while chunk := output.read(1 << 16):
        *fields, unfinished = (unfinished + chunk).split(b"\0")
        yield from fields
