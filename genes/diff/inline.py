"""One line as HTML: escaped, with its marks, and with whatever is invisible made visible."""

from html import escape
from itertools import groupby

from genes.diff.folds import MAX_LINE_CHARS
from genes.diff.hidden import character_name, code_point, find_hidden
from genes.diff.text import split_ending
from genes.diff.words import Span, mark_words

MAX_CODE_POINTS = 4
MIN_CLIPPED_CHARS = 100
CONTEXT_CHARS = 400
TAG_OFFSET = 0xE0000
SPACE_NAMES = {" ": "space", "\t": "tab"}
ENDING_NAMES = {"\n": "LF", "\r\n": "CRLF", "": "no newline at end of file"}


def text_html(text: str) -> str:
    pieces = []
    done = 0
    for _, run in groupby(enumerate(find_hidden(text)), key=lambda found: found[1] - found[0]):
        positions = [position for _, position in run]
        start, stop = positions[0], positions[-1] + 1
        pieces += [escape(text[done:start], quote=False), _marker(text[start:stop])]
        done = stop
    return "".join(pieces) + escape(text[done:], quote=False)


def _marker(run: str) -> str:
    label = " ".join(map(code_point, run[:MAX_CODE_POINTS]))
    if len(run) > MAX_CODE_POINTS:
        label += f" and {len(run) - MAX_CODE_POINTS:,} more"
    # Tag characters mirror ASCII, and models read them as such.
    if spelled := "".join(chr(code) for char in run if 0x20 <= (code := ord(char) - TAG_OFFSET) < 0x7F):
        label += f", spelling “{escape(spelled)}”"
    return f'<mark class="dv-hidden" title="{character_name(run[0])}">{label}</mark>'


def line_html(line: str, tag: str = "", more: str | None = None) -> str:
    """A line with no partner. `tag` is ins or del if it changed; `more` links to the whole of a long line."""
    text, ending = split_ending(line)
    if not tag:
        return _clipped(text, MAX_LINE_CHARS, more)
    return _whole(text, tag, more) + ("" if ending else _ending(ending, tag))


def pair_html(old: str, new: str, more: str | None = None) -> tuple[str, str]:
    (old_text, old_ending), (new_text, new_ending) = split_ending(old), split_ending(new)
    if marks := mark_words(old_text, new_text):
        before, after = spans_html(marks[0], "del", more), spans_html(marks[1], "ins", more)
    else:
        before, after = _whole(old_text, "del", more), _whole(new_text, "ins", more)
    if old_ending == new_ending:
        return before, after
    return before + _ending(old_ending, "del"), after + _ending(new_ending, "ins")


def spans_html(spans: list[Span], tag: str, more: str | None = None) -> str:
    long = sum(len(span.text) for span in spans) > MAX_LINE_CHARS
    pieces = []
    for span in spans:
        if not span.marked:
            pieces.append(_clipped(span.text, CONTEXT_CHARS if long else MAX_LINE_CHARS, more))
        elif span is spans[-1] or span.text.isspace():
            pieces.append(f"<{tag}>{_with_trailing_spaces(span.text, more)}</{tag}>")
        else:
            pieces.append(f"<{tag}>{_clipped(span.text, MAX_LINE_CHARS, more)}</{tag}>")
    return "".join(pieces)


def _whole(text: str, tag: str, more: str | None) -> str:
    return f'<{tag} class="dv-all">{_with_trailing_spaces(text, more)}</{tag}>'


def _with_trailing_spaces(text: str, more: str | None) -> str:
    cut = max(len(text.rstrip(" \t")), len(text) - CONTEXT_CHARS)
    spaces = (f'<span class="dv-{SPACE_NAMES[char]}">{"".join(run)}</span>' for char, run in groupby(text[cut:]))
    return _clipped(text[:cut], MAX_LINE_CHARS, more) + "".join(spaces)


def _ending(ending: str, tag: str) -> str:
    return f'<{tag} class="dv-ending">{ENDING_NAMES[ending]}</{tag}>'


def _clipped(text: str, limit: int, more: str | None) -> str:
    """`more` holds the attributes of the link that replaces the middle. Without it, nothing is left out."""
    if more is None or len(text) < limit + MIN_CLIPPED_CHARS:
        return text_html(text)
    kept = limit // 2
    link = f'<a class="dv-clip" {more}>Show {len(text) - 2 * kept:,} more characters</a>'
    return text_html(text[:kept]) + link + text_html(text[-kept:])
