"""Checks on text that people and programs send."""

import re

from skills.errors import Invalid

MAX_REASON_LENGTH = 10_000
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(value: str, field: str, limit: int | None = None) -> str:
    """Return `value` if both databases can hold it."""
    if found := UNSTORABLE.search(value):
        kind = "a NUL character" if found[0] == "\0" else "half of a surrogate pair"
        raise Invalid(f"{field}: holds {kind}.")
    if limit and len(value) > limit:
        raise Invalid(f"{field}: is longer than {limit:,} characters.")
    return value


def required(value: str, field: str = "reason", limit: int = MAX_REASON_LENGTH) -> str:
    if not value.strip():
        raise Invalid(f"{field}: must not be blank.")
    return storable(value.strip(), field, limit)
