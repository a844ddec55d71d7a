"""Merging one file: its place, its mode and its content."""

from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from genes.merge.conflicts import Cause, Conflict
from genes.merge.lines import Hunk, changed_one, disputed, merge_text
from skills.folders import SYMLINK, File, Folder, is_main
from skills.frontmatter import read_manifest

Settle = Callable[[Conflict], Folder]


class Version(NamedTuple):
    path: str
    file: File


class Track(NamedTuple):
    """One file in the three folders, followed through renames."""

    base: Version | None
    ours: Version | None
    theirs: Version | None


@dataclass(frozen=True)
class Pieces:
    """A merged file, of which any piece may still be open."""

    path: str | Conflict
    mode: str | Conflict
    content: Sequence[bytes | Conflict]

    @property
    def conflicts(self) -> list[Conflict]:
        return [piece for piece in (self.path, self.mode, *self.content) if isinstance(piece, Conflict)]

    def assemble(self, settle: Settle) -> Folder:
        def chosen(conflict: Conflict) -> Version:
            return Version(*next(iter(settle(conflict).items())))

        path = self.path if isinstance(self.path, str) else chosen(self.path).path
        mode = self.mode if isinstance(self.mode, str) else chosen(self.mode).file.mode
        data = b"".join(piece if isinstance(piece, bytes) else chosen(piece).file.data for piece in self.content)
        return {path: File(data, mode)}


def either(path: str, cause: Cause, tracks: Sequence[Track]) -> Conflict:
    """The choice between these files as we have them and as they do."""
    ours, theirs = dict(t.ours for t in tracks if t.ours), dict(t.theirs for t in tracks if t.theirs)
    return Conflict(path, cause, ours, theirs)


def merge_file(track: Track) -> Pieces | Conflict | None:
    """None if the file is deleted, and a conflict if it can only be taken whole from one side."""
    base, ours, theirs = track
    if not disputed(*track):
        kept = changed_one(*track)
        return Pieces(kept.path, kept.file.mode, [kept.file.data]) if kept else None
    if not (ours and theirs):
        assert base
        return either(base.path, Cause.DELETED, [track])

    paths = (base.path if base else "", ours.path, theirs.path)
    modes = (base.file.mode if base else "", ours.file.mode, theirs.file.mode)
    path = changed_one(*paths)
    if (ours.file.mode == SYMLINK) != (theirs.file.mode == SYMLINK):
        return either(path, Cause.WHOLE, [track])
    old = base.file.data if base else None
    if not disputed(old, ours.file.data, theirs.file.data):
        content: list[bytes | Conflict] = [theirs.file.data if old == ours.file.data else ours.file.data]
    elif SYMLINK in modes[1:] or any(b"\0" in data for data in (old or b"", ours.file.data, theirs.file.data)):
        return either(path, Cause.WHOLE, [track])
    else:
        content = _merge_content(path, old or b"", ours.file.data, theirs.file.data)
    return Pieces(
        either(paths[0], Cause.NAME, [track]) if disputed(*paths) else path,
        either(path, Cause.MODE, [track]) if disputed(*modes) else changed_one(*modes),
        content,
    )


def _merge_content(path: str, base: bytes, ours: bytes, theirs: bytes) -> list[bytes | Conflict]:
    pieces = merge_text(base, ours, theirs)
    if is_main(path):
        texts = [b"".join(p[side] if isinstance(p, Hunk) else p for p in pieces) for side in (0, 1)]
        if all(problems := [read_manifest(text, "").problem for text in texts]):
            our_file, their_file, draft = (text.removeprefix(BOM_UTF8) for text in (ours, theirs, texts[0]))
            sides = {path: File(our_file)}, {path: File(their_file)}
            whole = Conflict(path, Cause.UNUSABLE, *sides, problem=problems[0], sources=(ours, theirs), draft=draft)
            return [texts[0][: len(texts[0]) - len(draft)], whole]

    content: list[bytes | Conflict] = []
    line = 1
    for index, piece in enumerate(pieces):
        if isinstance(piece, bytes):
            content.append(piece)
        else:
            before, after = pieces[index - 1], pieces[index + 1]
            assert isinstance(before, bytes) and isinstance(after, bytes)
            sides = {path: File(piece.ours)}, {path: File(piece.theirs)}
            draft = piece.ours or piece.theirs
            content.append(Conflict(path, Cause.LINES, *sides, "", (ours, theirs), before, after, line, draft))
        line += (piece if isinstance(piece, bytes) else piece.ours).count(b"\n")
    return content
