"""Finding a repository's head, and getting at its objects: in place if it is local, else through a disposable cache."""

import os
import shutil
import socket
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from django.conf import settings

from skills.git.process import Git, GitError, GitTimeout, printable
from skills.git.sources import Source

T = TypeVar("T")

_HEADS = "refs/heads/"
_CACHED_REF = "refs/heads/synced"


@dataclass(frozen=True)
class Head:
    branch: str  # Empty when HEAD is detached, or there are no commits yet.
    commit: str  # Empty when there are no commits yet.


def find_head(git: Git, source: Source, branch: str) -> Head:
    """The tip of `branch`, or of the repository's default branch."""
    if source.is_local:
        _check_local(source.location)
    listing = git.run(
        "ls-remote", "--symref", "--", source.location, "HEAD", _HEADS + "*", patience=settings.GIT_TIMEOUT
    )
    refs, default = {}, ""
    for line in printable(os.fsdecode(listing)).split("\n"):
        value, _, name = line.partition("\t")
        if not value.startswith("ref: "):
            refs[name] = value
        elif name == "HEAD":
            default = value.removeprefix("ref: " + _HEADS)
    branches = {name.removeprefix(_HEADS): commit for name, commit in refs.items() if name.startswith(_HEADS)}

    if not branch and "HEAD" in refs:
        return Head(default if default in branches else "", refs["HEAD"])
    if not branches and "HEAD" not in refs:
        return Head(branch, "")
    # HEAD names no branch in a bare repository that was made with one default name and pushed to with another.
    for name in [branch] if branch else list(branches) if len(branches) == 1 else ["main", "master"]:
        if name in branches:
            return Head(name, branches[name])
    wanted = f"no branch named {branch}" if branch else "no default branch, so name one"
    raise GitError(f"The repository has {wanted}. Its branches: {', '.join(list(branches)[:20]) or 'none'}.")


def _check_local(location: str) -> None:
    if not os.path.exists(location):
        raise GitError(f"{location} does not exist on this machine ({socket.gethostname()}).")
    path = Path(location)
    if os.path.isdir(path) and not os.path.exists(path / ".git") and not os.path.exists(path / "HEAD"):
        root = next((parent for parent in path.parents if os.path.exists(parent / ".git")), None)
        hint = f" It is inside one: connect {root} and include /{path.relative_to(root)}." if root else ""
        raise GitError(f"{location} is not a git repository.{hint}")


def cache_of(repository_id: int) -> Path:
    return Path(settings.DATA_DIR, "git", f"{repository_id}.git")


def read_objects(git: Git, source: Source, head: Head, cache: Path, read: Callable[[Git, str, bool], T]) -> T:
    """Call `read(git, head commit, whether every object must be there)`. It runs again if the cache was damaged."""
    if source.is_local and os.path.isdir(source.location):
        return read(git.at(source.location), head.commit, False)
    # Naming the folder outright stops git from taking a repository above a damaged cache for the cache.
    cached = Git({**git.environment, "GIT_DIR": str(cache.absolute())}, git.config, git.secrets)
    if cache.exists():
        try:
            return read(cached, _fetch(cached, source, head), True)
        except GitTimeout:
            raise
        except GitError:
            shutil.rmtree(cache, ignore_errors=True)
    cache.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    cached.run("init", "--bare", "--template=", f"--object-format={'sha256' if len(head.commit) == 64 else 'sha1'}")
    return read(cached, _fetch(cached, source, head), False)


def _fetch(git: Git, source: Source, head: Head) -> str:
    ref = _HEADS + head.branch if head.branch else "HEAD"
    # Progress is how a slow transfer is told from one that hangs, and --keep makes a small one report it too.
    options = ["--progress", "--keep", "--no-tags", "--no-recurse-submodules", "--update-shallow"]
    git.run("fetch", *options, "--", source.location, f"+{ref}:{_CACHED_REF}", patience=settings.GIT_TIMEOUT)
    return git.run("rev-parse", "--verify", _CACHED_REF).decode().strip()
