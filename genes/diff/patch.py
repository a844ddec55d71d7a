"""Two folders as a patch in git's format."""

import base64
import hashlib
import re
import zlib
from collections.abc import Iterator

from genes.diff.folds import CONTEXT_ROWS
from genes.diff.lines import Block, Lines, changed_blocks
from genes.diff.text import text_lines
from skills.folders import SYMLINK, File, Folder

BINARY_LINE_BYTES = 52
NEEDS_ESCAPE = re.compile(r'[\x00-\x1f\x7f"\\]')


def write_patch(old: Folder, new: Folder, *, prefix: str = "", hash_name: str = "sha1", binary: bool = True) -> bytes:
    """`prefix` is the folder's path in its repository. Without `binary`, binary files are only named."""
    pieces: list[str] = []
    for path in sorted(old.keys() | new.keys()):
        before, after = old.get(path), new.get(path)
        if before == after:
            continue
        # git cannot turn a link into a file, or back, in one step.
        retyped = before and after and (before.mode == SYMLINK) != (after.mode == SYMLINK)
        for step in [(before, None), (None, after)] if retyped else [(before, after)]:
            pieces += _file_patch(f"{prefix}/{path}" if prefix else path, *step, hash_name, binary)
    return "".join(pieces).encode("utf-8", "surrogateescape")


def _file_patch(path: str, old: File | None, new: File | None, hash_name: str, binary: bool) -> Iterator[str]:
    old_name, new_name = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    yield f"diff --git {old_name} {new_name}\n"
    same_mode = ""
    if old and new:
        if old.mode == new.mode:
            same_mode = f" {new.mode}"
        else:
            yield f"old mode {old.mode}\nnew mode {new.mode}\n"
        if old.data == new.data:
            return
    elif new:
        old_name = "/dev/null"
        yield f"new file mode {new.mode}\n"
    elif old:
        new_name = "/dev/null"
        yield f"deleted file mode {old.mode}\n"
    yield f"index {_object_id(old, hash_name)}..{_object_id(new, hash_name)}{same_mode}\n"

    old_data, new_data = old.data if old else b"", new.data if new else b""
    old_lines, new_lines = text_lines(old_data), text_lines(new_data)
    if old_lines is None or new_lines is None:
        if binary:
            yield from ("GIT binary patch\n", *_literal(new_data), *_literal(old_data))
        else:
            yield f"Binary files {old_name} and {new_name} differ\n"
    elif old_lines or new_lines:
        yield f"--- {old_name}\n+++ {new_name}\n"
        for hunk in _hunks(changed_blocks(old_lines, new_lines)):
            yield from _hunk(old_lines, new_lines, hunk)


def _quoted(name: str) -> str:
    escaped = NEEDS_ESCAPE.sub(lambda match: f"\\{ord(match[0]):03o}", name)
    return f'"{escaped}"' if escaped != name or " " in name else name


def _object_id(file: File | None, hash_name: str) -> str:
    digest = hashlib.new(hash_name, usedforsecurity=False)
    if file is None:
        return "00" * digest.digest_size
    digest.update(b"blob %d\0" % len(file.data))
    digest.update(file.data)
    return digest.hexdigest()


def _literal(data: bytes) -> Iterator[str]:
    yield f"literal {len(data)}\n"
    packed = zlib.compress(data)
    for start in range(0, len(packed), BINARY_LINE_BYTES):
        chunk = packed[start : start + BINARY_LINE_BYTES]
        length = chr(ord("A") + len(chunk) - 1) if len(chunk) <= 26 else chr(ord("a") + len(chunk) - 27)
        yield f"{length}{base64.b85encode(chunk, pad=True).decode()}\n"
    yield "\n"


def _hunks(blocks: list[Block]) -> list[list[Block]]:
    hunks: list[list[Block]] = []
    for block in blocks:
        if hunks and block.old.start - hunks[-1][-1].old.stop <= 2 * CONTEXT_ROWS:
            hunks[-1].append(block)
        else:
            hunks.append([block])
    return hunks


def _hunk(old: Lines, new: Lines, blocks: list[Block]) -> Iterator[str]:
    first, last = blocks[0], blocks[-1]
    before, after = min(CONTEXT_ROWS, first.old.start), min(CONTEXT_ROWS, len(old) - last.old.stop)
    old_span = _span(first.old.start - before, last.old.stop + after)
    yield f"@@ -{old_span} +{_span(first.new.start - before, last.new.stop + after)} @@\n"
    done = first.old.start - before
    for block in blocks:
        yield from _signed(" ", old[done : block.old.start])
        yield from _signed("-", old[block.old.start : block.old.stop])
        yield from _signed("+", new[block.new.start : block.new.stop])
        done = block.old.stop
    yield from _signed(" ", old[done : done + after])


def _span(start: int, stop: int) -> str:
    return f"{start + 1 if stop > start else start},{stop - start}"


def _signed(sign: str, lines: Lines) -> Iterator[str]:
    for line in lines:
        yield sign + line if line.endswith("\n") else f"{sign}{line}\n\\ No newline at end of file\n"
