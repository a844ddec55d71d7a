"""Reading many objects through one `git cat-file`."""

from collections.abc import Collection, Iterator
from typing import IO

from skills.git.process import Git


def read_sizes(git: Git, oids: Collection[str]) -> dict[str, int]:
    """The size of each object that the repository has. Missing ones are left out."""
    if not oids:
        return {}
    with git.stream("cat-file", "--batch-check=%(objectname) %(objectsize)", "--buffer", lines=oids) as output:
        rows = [line.split() for line in output]
    return {oid.decode(): int(size) for oid, size in rows if size.isdigit()}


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
