"""Likely secrets in the text that a change adds."""

import re
from collections.abc import Iterator

from genes.risks.added import Added
from genes.risks.flags import Flag, flag

# The detectors take 0.2 s to import and some are quadratic, so they see only the surroundings of these.
TOKEN_BYTES = bytes(ord("x" if re.match(r"[\w+/=.:@-]", chr(byte), re.ASCII) else " ") for byte in range(256))
TOKEN = re.compile(b"x" * 20 + b"+")
RANDOM_LOOKING = re.compile(
    r"(?=[A-Za-z]{0,64}\d)(?=\d{0,64}[A-Za-z])[A-Za-z\d]{12}|A[KS]IA|gh[opusr]_|k_live_|hf_|xox"
)
OTHER_HINTS = [re.compile(r"PRIVATE KEY"), re.compile(r"://[^\s:/@]{1,100}:[^\s/@]{1,200}@")]
SURROUNDING_CHARS = 80
MAX_TOKEN_CHARS = 500
MAX_SUSPECTS = 1_000
PLACEHOLDER = re.compile(r"x{6}|\*{3}|\.{3}|^[$<{%]|^(?:your|my)[\w-]*$|^(?:pass(?:word)?|pwd|secret|token)$", re.I)


def secrets(added: Added) -> Iterator[Flag]:
    for count, (start, stop) in enumerate(_suspects(added.text)):
        line = added.line_at(start)
        if count == MAX_SUSPECTS:
            yield flag("not-scanned", added.path, line, f"The search for secrets stops after {count:,} random strings")
            return
        before = added.text[max(0, start - SURROUNDING_CHARS) : start].rpartition("\n")[2]
        if kind := _kind(before + added.text[start : stop + SURROUNDING_CHARS].partition("\n")[0]):
            yield flag("secret", added.path, line, kind)


def _kind(text: str) -> str | None:
    from genes.risks.detectors import DETECTORS

    for detector in DETECTORS:
        for found in detector.analyze_string(text):
            # Some detectors report only a token's prefix, which would hide that the rest is xxxxxx.
            if not PLACEHOLDER.search(found) and not re.search(rf"{re.escape(found)}\S*?[xX]{{6}}", text):
                return str(detector.secret_type)
    return None


def _suspects(text: str) -> Iterator[tuple[int, int]]:
    for pattern in OTHER_HINTS:
        yield from (match.span() for match in pattern.finditer(text))
    for token in TOKEN.finditer(text.encode("ascii", "replace").translate(TOKEN_BYTES)):
        start, stop = token.start(), min(token.end(), token.start() + MAX_TOKEN_CHARS)
        if RANDOM_LOOKING.search(text, start, stop):
            yield start, stop
