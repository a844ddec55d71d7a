"""Bytes as lines of text, with nothing normalised."""

import io
from pathlib import PurePosixPath

MAX_TEXT_BYTES = 4 * 1024 * 1024
IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}


def text_lines(data: bytes) -> list[str] | None:
    """The lines with their endings, or None for binary data. A byte that is not UTF-8 becomes a lone surrogate."""
    if b"\0" in data:
        return None
    # str.splitlines() would also break at a lone CR, a form feed and U+2028, which git does not count as lines.
    return io.StringIO(data.decode("utf-8", "surrogateescape"), newline="\n").readlines()


def split_ending(line: str) -> tuple[str, str]:
    if line.endswith("\r\n"):
        return line[:-2], "\r\n"
    return (line[:-1], "\n") if line.endswith("\n") else (line, "")


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown", ".mdx"))


def image_type(path: str) -> str | None:
    """The media type of a picture that cannot hold script, which SVG can."""
    return IMAGE_TYPES.get(PurePosixPath(path).suffix.lower())
