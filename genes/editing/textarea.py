"""A file's bytes into a textarea and back. A browser knows one kind of line ending and no byte order mark."""

import re
from collections import Counter

from genes.diff.lines import shared_lines

BOM = "\ufeff"
ENDING = re.compile(r"(\r\n|\r|\n)")


def as_typed(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def to_text(data: bytes) -> str | None:
    """What the textarea holds, or None for bytes that it would damage."""
    try:
        return None if b"\0" in data else as_typed(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        return None


def to_bytes(typed: str, original: bytes) -> bytes:
    """`typed`, spelled as `original` is: unchanged lines keep their endings, and the others take its usual one."""
    typed = as_typed(typed)
    if typed == to_text(original):
        return original
    text = original.decode(errors="replace")
    bom = BOM if text.startswith(BOM) else ""
    parts = ENDING.split(text.removeprefix(bom))
    old_lines, old_endings = parts[::2], parts[1::2]
    usual = Counter(old_endings).most_common(1)[0][0] if old_endings else "\n"
    lines = typed.split("\n")
    endings = [usual] * (len(lines) - 1)
    if len(set(old_endings)) > 1:
        for old, new in shared_lines(old_lines[:-1], lines[:-1]):
            endings[new] = old_endings[old]
        for index in range(1, len(endings)):
            # Side by side, these two would read as one ending, and the empty line would vanish.
            if (endings[index - 1], lines[index], endings[index]) == ("\r", "", "\n"):
                endings[index] = "\r"
    return (bom + "".join(line + ending for line, ending in zip(lines, [*endings, ""], strict=True))).encode()
