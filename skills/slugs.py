"""Slugs that are safe as a folder name and in a URL."""

import re
import unicodedata
from collections.abc import Container
from itertools import count

# Four bytes a character still leave room for a suffix within a 255-byte file name.
MAX_LENGTH = 60


def make_slug(name: str) -> str:
    """Keep the name as far as possible, case included: skills refer to their siblings by folder name."""
    return re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFC", name))[:MAX_LENGTH].strip(".-") or "skill"


def free_slug(name: str, taken: Container[str]) -> str:
    """`taken` holds case-folded slugs, since an export may land on a disk that ignores case."""
    base = make_slug(name)
    options = (base if n == 1 else f"{base}-{n}" for n in count(1))
    return next(slug for slug in options if slug.casefold() not in taken)
