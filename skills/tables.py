"""Rows of CSV, JSON and JSON Lines files, each with the line on which it starts."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from skills.errors import Invalid

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 30

_SPACE = re.compile(r"\s*")
_STARTS_AS_JSON = re.compile(r"\s*(?:\{|\[\s*(?:[\[{\]]|\Z))")
_WRAPPER = re.compile(r'\{\s*"(?:[^"\\]|\\.)*+"\s*:\s*(?=\[\s*[{\]])')

csv.field_size_limit(2**31 - 1)


class Row(NamedTuple):
    line: int
    values: dict[str, Any]


def decode(data: bytes) -> str:
    """UTF-8, or the UTF-16 that spreadsheets and PowerShell write."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Invalid(f"Line {line}: the file is not UTF-8. Export it as UTF-8 (in Excel, “CSV UTF-8”).") from None


def is_json(text: str) -> bool:
    return bool(_STARTS_AS_JSON.match(text))


def csv_rows(text: str, columns: Collection[str]) -> Iterator[Row]:
    """The rows below the header, which is the first line that names some of `columns`.

    Those columns get the caller's spelling, whatever their case and spacing; others keep their own.
    Cells are left as they are, and a cell that a row leaves off its end is empty.
    """
    lines = io.StringIO(text, newline="")
    known = {_folded(column): column for column in columns}
    top = list(islice(lines, HEADER_WITHIN_LINES))
    skipped, separator = _find_header(top, known)
    # Only where the header itself is typed as "a, b" is a space after the separator no part of the cell.
    spaced = f"{separator} " in top[skipped]
    lines.seek(0)
    records = _records(islice(lines, skipped, None), separator, spaced, skipped)
    line, cells = next(records)
    header = _names(cells, known, line)
    for line, cells in records:
        if any(cell.strip() for cell in cells[len(header) :]):
            raise Invalid(f"Line {line}: {len(cells)} cells under {len(header)} columns. Is a quote missing?")
        if any(cell.strip() for cell in cells):
            cells += [""] * (len(header) - len(cells))
            yield Row(line, {name: cell for name, cell in zip(header, cells, strict=False) if name})


def json_rows(text: str, columns: Collection[str]) -> Iterator[Row]:
    """The objects of an array, of JSON Lines, or of `{"table name": [...]}`, with keys spelt as in `columns`."""
    known = {_folded(column): column for column in columns}
    line, counted = 1, 0
    try:
        for start, value in _json_values(text):
            line, counted = line + text.count("\n", counted, start), start
            if not isinstance(value, dict):
                raise Invalid(f"Line {line}: a row must be a JSON object.")
            yield Row(line, dict(zip(_names(value, known, line), value.values(), strict=True)))
    except json.JSONDecodeError as error:
        raise Invalid(f"Line {error.lineno}: not valid JSON ({error.msg}: column {error.colno}).") from None
    except (RecursionError, ValueError):
        raise Invalid(f"Line {line} or the next row: a value is too long or nested too deeply.") from None


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _names(written: Iterable[str], known: dict[str, str], line: int) -> list[str]:
    names = [known.get(_folded(name), name.strip()) for name in written]
    if repeated := [column for column in known.values() if names.count(column) > 1]:
        raise Invalid(f"Line {line}: the column “{repeated[0]}” appears more than once.")
    return names


def _find_header(lines: list[str], known: dict[str, str]) -> tuple[int, str]:
    """The header's index and separator. Two known names settle it, so a line inside a later cell cannot win."""
    fallback = None
    for index, line in enumerate(lines):
        found = {mark: len(known.keys() & map(_folded, line.split(mark))) for mark in SEPARATORS}
        separator = max(found, key=found.__getitem__)
        if found[separator] > 1:
            return index, separator
        if found[separator] and not fallback and '":' not in line:
            fallback = index, separator
    if not fallback:
        raise Invalid(
            f"Line 1: this is neither JSON nor CSV with a header naming the columns ({', '.join(known.values())})."
        )
    return fallback


def _records(lines: Iterator[str], separator: str, spaced: bool, skipped: int) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise Invalid(f"Line {line}: a quoted cell is cut off or holds an undoubled quote ({error}).") from None


def _json_values(text: str) -> Iterator[tuple[int, Any]]:
    decoder = json.JSONDecoder()
    at = _skip(text, 0)
    while at < len(text):
        value, end = decoder.raw_decode(text, at)
        if (key := _WRAPPER.match(text, at)) and len(value) == 1:
            yield from _array_items(text, key.end(), decoder)
        elif isinstance(value, list):
            yield from _array_items(text, at, decoder)
        else:
            yield at, value
        at = _skip(text, end)


def _array_items(text: str, at: int, decoder: json.JSONDecoder) -> Iterator[tuple[int, Any]]:
    """The items of the well-formed array that opens at `at`, with their offsets."""
    while text[at] != "]" and text[start := _skip(text, at + 1)] != "]":
        value, end = decoder.raw_decode(text, start)
        yield start, value
        at = _skip(text, end)


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at
