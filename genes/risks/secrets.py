"""Likely secrets, recognised by detect-secrets. Nothing is sent to a provider to verify one."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from genes.risks.added import Added
from genes.risks.flags import Flag, flag

if TYPE_CHECKING:
    from detect_secrets.plugins.base import BasePlugin

# The detectors cost 0.2 s to import and some are quadratic, so they only see the surroundings of these.
TOKEN = re.compile(rb"x{20,}")
TOKEN_BYTES = bytes(ord("x" if re.match(r"[\w+/=.:@-]", chr(byte), re.ASCII) else " ") for byte in range(256))
RANDOM_LOOKING = re.compile(r"(?=[A-Za-z]{0,64}\d)(?=\d{0,64}[A-Za-z])[A-Za-z\d]{12}|AKIA|ASIA|gh[opusr]_|_live_|xox")
OTHER_HINTS = [re.compile(r"PRIVATE KEY"), re.compile(r"://[^\s:/@]{1,100}:[^\s/@]{1,200}@")]
SURROUNDING_CHARS = 80
MAX_TOKEN_CHARS = 2_000

# Entropy and keyword detectors fire on hashes and on prose about passwords; addresses are not secret.
NOISY_DETECTORS = frozenset(
    {"Base64HighEntropyString", "HexHighEntropyString", "KeywordDetector", "IPPublicDetector", "ArtifactoryDetector"}
)
PLACEHOLDER = re.compile(r"x{6}|\*{3}|\.{3}|^[$<{%]|^(?:your|my)[\w-]*$|^(?:pass(?:word)?|pwd|secret|token)$", re.I)


def secrets(added: Added) -> Iterator[Flag]:
    for start, stop in _suspects(added.text):
        start = max(0, start - SURROUNDING_CHARS)
        window = added.text[start : stop + SURROUNDING_CHARS]
        first = added.line_at(start)
        for offset, line in enumerate(window.split("\n")):
            for detector in _detectors():
                if any(_is_new(found, line, added) for found in detector.analyze_string(line)):
                    yield flag("secret", added.path, first + offset, str(detector.secret_type))


def _is_new(found: str, line: str, added: Added) -> bool:
    # Some detectors report only a token's prefix, so an old secret is recognised by the whole word around it.
    words = [word for word in line.split() if found in word]
    return not PLACEHOLDER.search(found) and not (
        words and all("xxxxxx" in word.lower() or word in added.before for word in words)
    )


def _suspects(text: str) -> Iterator[tuple[int, int]]:
    for token in TOKEN.finditer(text.encode("ascii", "replace").translate(TOKEN_BYTES)):
        start, stop = token.start(), min(token.end(), token.start() + MAX_TOKEN_CHARS)
        if RANDOM_LOOKING.search(text, start, stop):
            yield start, stop
    for pattern in OTHER_HINTS:
        yield from (match.span() for match in pattern.finditer(text))


@cache
def _detectors() -> list["BasePlugin"]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    classes: dict[str, type[BasePlugin]] = get_mapping_from_secret_type_to_class()
    return [detector() for detector in classes.values() if detector.__name__ not in NOISY_DETECTORS]
