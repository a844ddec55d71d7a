"""Merging one text file, with `git merge-file`."""

import os
import subprocess
import tempfile
from codecs import BOM_UTF8
from io import BytesIO
from pathlib import Path
from typing import NamedTuple, TypeVar

from skills.git.process import GitError

# git exits with the number of conflicts, up to this. Anything else is a failure.
MOST_CONFLICTS = 127

Value = TypeVar("Value")


class Hunk(NamedTuple):
    """Lines that the two sides changed differently."""

    ours: bytes
    theirs: bytes


def changed_one(base: Value, ours: Value, theirs: Value) -> Value:
    return theirs if ours == base else ours


def disputed(base: object, ours: object, theirs: object) -> bool:
    return ours != theirs and base not in (ours, theirs)


def split_lines(data: bytes) -> list[bytes]:
    return BytesIO(data).readlines()


def merge_text(base: bytes, ours: bytes, theirs: bytes) -> list[bytes | Hunk]:
    """The merged file in pieces. Saving a file with a byte order mark or other line endings changes no line."""
    bom = changed_one(*(text.startswith(BOM_UTF8) for text in (base, ours, theirs)))
    texts = [text.removeprefix(BOM_UTF8) for text in (base, ours, theirs)]
    endings = [_only_ending(text) for text in texts]
    if all(endings):
        wanted = changed_one(*endings)
        texts = [text.replace(ending, wanted) for text, ending in zip(texts, endings, strict=True)]
    return [BOM_UTF8 * bom, *_merge_lines(*texts)]


def _only_ending(text: bytes) -> bytes:
    """The line ending of a file that has exactly one kind."""
    windows = text.count(b"\r\n")
    unix = text.count(b"\n") - windows
    if bool(windows) == bool(unix):
        return b""
    return b"\r\n" if windows else b"\n"


def _merge_lines(base: bytes, ours: bytes, theirs: bytes) -> list[bytes | Hunk]:
    # git sees a number for each line. So no line of the file can pass for a marker, and git adds no line ending.
    numbers: dict[bytes, int] = {}
    numbered = [
        "".join(f"{numbers.setdefault(line, len(numbers))}\n" for line in split_lines(text))
        for text in (ours, base, theirs)
    ]
    lines = list(numbers)
    runs: list[list[bytes]] = [[]]
    for row in _merge_file(numbered).splitlines():
        if row.isdigit():
            runs[-1].append(lines[int(row)])
        else:
            runs.append([])
    # Three markers to a conflict: the runs are merged, ours, theirs, merged, and so on.
    texts = [b"".join(run) for run in runs]
    pieces: list[bytes | Hunk] = [texts[0]]
    for at in range(1, len(texts), 3):
        pieces += [Hunk(texts[at], texts[at + 1]), texts[at + 2]]
    return pieces


def _merge_file(texts: list[str]) -> bytes:
    names = ["ours", "base", "theirs"]
    with tempfile.TemporaryDirectory() as folder:
        for name, text in zip(names, texts, strict=True):
            Path(folder, name).write_text(text)
        # The server's own merge.conflictStyle must not change the markers.
        environment = {"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1", "GIT_DIR": os.devnull}
        try:
            done = subprocess.run(
                ["git", "merge-file", "--stdout", *names], cwd=folder, env=environment, capture_output=True
            )
        except FileNotFoundError:
            raise GitError("The git program is not installed on this machine.") from None
    if not 0 <= done.returncode <= MOST_CONFLICTS:
        raise GitError(f"git failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
