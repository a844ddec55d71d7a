"""Text that people and programs send: checking it, and making it fit to store or show."""

import re

from skills.errors import Invalid

MAX_REASON_LENGTH = 10_000
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def storable(value: str, field: str, limit: int | None = None) -> str:
    """Return `value` if both databases can hold it."""
    if ("\0" in value or not value.isascii()) and (found := UNSTORABLE.search(value)):
        kind = "a NUL character" if found[0] == "\0" else "half of a surrogate pair"
        raise Invalid(f"{field}: holds {kind}.")
    if limit and len(value) > limit:
        raise Invalid(f"{field}: is longer than {limit:,} characters.")
    return value


def required(value: str, field: str = "reason", limit: int = MAX_REASON_LENGTH) -> str:
    if not value.strip():
        raise Invalid(f"{field}: must not be blank.")
    return storable(value.strip(), field, limit)


def scrubbed(text: str) -> str:
    """Replace NUL and lone surrogates, which PostgreSQL and UTF-8 cannot hold."""
    return UNSTORABLE.sub("\ufffd", text)


def plain(line: str) -> str:
    """Spell out control characters, so that other people's text cannot steer a terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], line)


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def one_line(text: str, length: int = 2000) -> str:
    return clipped(" ".join(text.split()), length)


def shorten(text: str, length: int) -> str:
    """The start and the end of `text`: an error's cause is usually at one of them."""
    if len(text) <= length:
        return text
    return f"{text[: length // 2]}\n[{len(text) - length:,} characters left out]\n{text[-(length // 2) :]}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
