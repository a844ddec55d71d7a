"""The edit within a pair of lines."""

from typing import NamedTuple

import regex
from diff_match_patch import diff_match_patch
from rapidfuzz.distance import Indel, Postfix, Prefix

# Past this, everything from the first difference to the last is one mark.
MAX_MARKED_CHARS = 10_000
# The clean-up is quadratic in the number of edits.
MAX_CLEANED_EDITS = 300
MIN_SHARED_SHARE = 0.25
EDGE_CHARS = 64

# \X is a whole grapheme, so no token ends inside an emoji or before an accent.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
TOKEN = regex.compile(rf"(?:(?=[\p{{L}}\p{{N}}_])(?![{UNSPACED}])\X)+|\X")
ASCII_TOKEN = regex.compile(r"\w+|.", regex.ASCII | regex.DOTALL)
GRAPHEME = regex.compile(r"\X")


class Span(NamedTuple):
    text: str
    marked: bool


def mark_words(old: str, new: str) -> tuple[list[Span], list[Span]] | None:
    """Each line as spans that join back into it, or None if they share too little for marks to help."""
    head, tail = _shared_ends(old, new) if len(old) + len(new) > MAX_MARKED_CHARS else (0, 0)
    old_middle, new_middle = old[head : len(old) - tail], new[head : len(new) - tail]
    if len(old_middle) + len(new_middle) > MAX_MARKED_CHARS:
        edits = [(-1, old_middle), (1, new_middle)]
    else:
        edits = _token_edits(old_middle, new_middle)
    edits = [(0, old[:head]), *edits, (0, old[len(old) - tail :])]

    shared = sum(len(text.strip()) for side, text in edits if side == 0)
    shorter, longer = sorted((len(old.strip()), len(new.strip())))
    if shared < MIN_SHARED_SHARE * shorter or (longer and not shorter):
        return None
    return _spans(edits, -1), _spans(edits, 1)


def _spans(edits: list[tuple[int, str]], wanted: int) -> list[Span]:
    spans: list[Span] = []
    for side, text in edits:
        if text and side in (0, wanted):
            joined = spans.pop().text if spans and spans[-1].marked == bool(side) else ""
            spans.append(Span(joined + text, bool(side)))
    return spans


def _token_edits(old: str, new: str) -> list[tuple[int, str]]:
    """rapidfuzz aligns the tokens, which needs no timeout, and diff-match-patch drops the chance matches."""
    pattern = ASCII_TOKEN if old.isascii() and new.isascii() else TOKEN
    old_tokens, new_tokens = pattern.findall(old), pattern.findall(new)
    tokens = list(dict.fromkeys(old_tokens + new_tokens))
    letters = {token: chr(number) for number, token in enumerate(tokens)}
    a, b = ("".join(map(letters.__getitem__, side)) for side in (old_tokens, new_tokens))
    edits = [
        (1, b[op.dest_start : op.dest_end])
        if op.tag == "insert"
        else (-1 if op.tag == "delete" else 0, a[op.src_start : op.src_end])
        for op in Indel.opcodes(a, b)
    ]
    if len(edits) <= MAX_CLEANED_EDITS:
        diff_match_patch().diff_cleanupSemantic(edits)
    return [(side, text.translate(tokens)) for side, text in edits]


def _shared_ends(old: str, new: str) -> tuple[int, int]:
    """The lengths of the common start and end, less a margin, cut between graphemes."""
    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    start = _boundary(old, head - EDGE_CHARS) if head > 2 * EDGE_CHARS else 0
    end = _boundary(old, len(old) - tail + EDGE_CHARS) if tail > 2 * EDGE_CHARS else len(old)
    return start, len(old) - end


def _boundary(text: str, near: int) -> int:
    return near - len(GRAPHEME.findall(text[near - EDGE_CHARS // 2 : near])[-1])
