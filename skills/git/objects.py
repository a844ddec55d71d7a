"""Reading many objects through one `git cat-file`."""

from collections.abc import Collection, Iterator
from typing import IO

from skills.git.process import Git, GitError


def read_sizes(git: Git, oids: Collection[str]) -> dict[str, int]:
    """The size of each object that the repository has. Missing ones are left out."""
    if not oids:
        return {}
    try:
        return dict(_sizes(git, oids))
    except GitError:
        # In a partial clone, some versions of git give up at the first object that it may not fetch.
        wanted = set(oids)
        return {oid: size for oid, size in _sizes(git, [], "--batch-all-objects", "--unordered") if oid in wanted}


def _sizes(git: Git, oids: Collection[str], *options: str) -> Iterator[tuple[str, int]]:
    with git.stream(
        "cat-file", "--batch-check=%(objectname) %(objectsize)", "--buffer", *options, lines=oids
    ) as output:
        for line in output:
            oid, _, size = line.strip().partition(b" ")
            if size.isdigit():
                yield oid.decode(), int(size)


def read_blobs(git: Git, oids: Collection[str]) -> Iterator[bytes]:
    """The bytes of each object, in order. All of them must exist."""
    if not oids:
        return
    with git.stream("cat-file", "--batch=%(objectsize)", "--buffer", lines=oids) as output:
        for _ in oids:
            size = output.readline().strip()
            if not size.isdigit():
                raise EOFError
            yield _payload(output, int(size))


def resolve_links(git: Git, commit: str, paths: list[str]) -> dict[str, str]:
    """What each link leads to: an object's id, "symlink" if it leaves the repository, or another word if nothing."""
    askable = [path for path in paths if "\n" not in path]
    targets = dict.fromkeys(paths, "dangling")
    if askable:
        requests = (f"{commit}:{path}" for path in askable)
        with git.stream("cat-file", "--batch-check=%(objectname)", "--follow-symlinks", lines=requests) as output:
            for path in askable:
                answer, *size = output.readline().split() or [b""]
                if len(size) == 1 and size[0].isdigit():
                    _payload(output, int(size[0]))
                targets[path] = answer.decode(errors="replace")
    return targets


def _payload(output: IO[bytes], size: int) -> bytes:
    data = output.read(size)
    if output.read(1) != b"\n":
        raise EOFError
    return data
