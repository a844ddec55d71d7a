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


class Header(NamedTuple):
    skipped: int  # The lines above it.
    separator: str
    spaced: bool  # Only where the header itself is typed as "a, b" is a space after the separator no part of a cell.


def decode(data: bytes) -> str:
    """UTF-8, or the UTF-16 that spreadsheets and PowerShell write."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Invalid(f"Line {line}: the file is not UTF-8. Export it as UTF-8 (in Excel, “CSV UTF-8”).") from None


def is_json(text: str) -> bool:
    return bool(_STARTS_AS_JSON.match(text))


def find_header(text: str, columns: Collection[str]) -> Header | None:
    """The first line that names two of `columns`, else one. So a line inside a later cell cannot win."""
    known, fallback = set(map(_folded, columns)), None
    for index, line in enumerate(islice(io.StringIO(text, newline=""), HEADER_WITHIN_LINES)):
        found = {mark: len(known.intersection(map(_folded, line.split(mark)))) for mark in SEPARATORS}
        separator = max(found, key=found.__getitem__)
        header = Header(index, separator, f"{separator} " in line)
        if found[separator] > 1:
            return header
        if found[separator] and not fallback and '":' not in line:
            fallback = header
    return fallback


def csv_rows(text: str, columns: Collection[str]) -> Iterator[Row]:
    """The rows below the header.

    `columns` get the caller's spelling, whatever their case and spacing; others keep their own.
    Cells are left as they are, and a cell that a row leaves off its end is empty.
    """
    if not (header := find_header(text, columns)):
        raise Invalid(f"Line 1: this is neither JSON nor CSV with a header naming the columns ({', '.join(columns)}).")
    records = _records(text, header)
    line, cells = next(records)
    names = _names(cells, {_folded(column): column for column in columns}, line)
    for line, cells in records:
        if any(cell.strip() for cell in cells[len(names) :]):
            raise Invalid(f"Line {line}: {len(cells)} cells under {len(names)} columns. Is a quote missing?")
        if any(cell.strip() for cell in cells):
            cells += [""] * (len(names) - len(cells))
            yield Row(line, {name: cell for name, cell in zip(names, cells, strict=False) if name})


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


def _records(text: str, header: Header) -> Iterator[tuple[int, list[str]]]:
    lines = islice(io.StringIO(text, newline=""), header.skipped, None)
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=header.spaced, strict=True)
    line = header.skipped + 1
    try:
        for cells in reader:
            yield line, cells
            line = header.skipped + reader.line_num + 1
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
