"""Reads an export of the `project_skill` table into checked values."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple
from uuid import UUID

from skills.errors import Invalid, Refused
from skills.folders import MAIN_FILE, check_limits
from skills.json_values import check_json
from skills.slugs import make_slug
from skills.tables import Row, csv_rows, decode, is_json, json_rows
from skills.text import required, storable

MAX_LISTED_FAULTS = 20
MAX_SLUG_BYTES = 240
# How pgAdmin, MySQL Workbench and COPY write a null into a cell.
CSV_NULLS = ("NULL", "\\N")
TRUE, FALSE = ("true", "t", "yes", "y", "on", "1", "1.0"), ("false", "f", "no", "n", "off", "0", "0.0")


class Export(NamedTuple):
    rows: list[Row]
    other_columns: list[str]


def read_export(data: bytes) -> Export:
    """Every row with the columns that the file gives it, or Invalid naming each bad row."""
    text = decode(data)
    if not text.strip():
        raise Invalid("The file is empty.")
    read, nulls = (json_rows, ()) if is_json(text) else (csv_rows, CSV_NULLS)
    rows, faults, others = [], [], set()
    try:
        for line, values in read(text, READERS):
            others |= values.keys() - READERS.keys()
            try:
                rows.append(Row(line, _checked(values, nulls)))
            except Refused as refusal:
                faults.append(f"Line {line}: {refusal}")
    except Invalid as unreadable:
        faults.append(str(unreadable))
    refuse_faults(faults)
    return Export(rows, sorted(others))


def refuse_faults(faults: list[str], outcome: str = "Nothing was migrated.") -> None:
    if faults:
        more = [f"… and {rest:,} more."] if (rest := len(faults) - MAX_LISTED_FAULTS) > 0 else []
        raise Invalid("\n".join([outcome, *faults[:MAX_LISTED_FAULTS], *more]))


def _checked(values: dict[str, Any], nulls: tuple[str, ...]) -> dict[str, Any]:
    for column in ("slug", "content"):
        if values.get(column) is None:
            raise Invalid(f"{column}: is missing.")
    given = {column: None if value in nulls else value for column, value in values.items() if column in READERS}
    return {column: READERS[column](value, column) for column, value in given.items()}


def _text(value: Any, column: str) -> str:
    if value is None:
        return ""
    if type(value) not in (str, int):
        raise Invalid(f"{column}: must be text.")
    return storable(str(value), column)


def _word(value: Any, column: str) -> str:
    return _text(value, column).strip()


def _key(value: Any, column: str) -> str:
    """Data frames write whole numbers as 42.0 once their column holds a null."""
    word = _word(str(value) if isinstance(value, float) else value, column)
    if re.fullmatch(r"\d(?:\.\d+)?e\+\d+", word, re.I):
        raise Invalid(f"{column}: {word} has been rounded, probably by a spreadsheet. Export the column as text.")
    return word.removesuffix(".0") if re.fullmatch(r"\d+\.0", word) else word


def _id(value: Any, column: str) -> str:
    if (word := _key(value, column)) and not re.fullmatch(r"\w[\w.:-]{0,199}", word):
        raise Invalid(f"{column}: {word[:80]!r} cannot be part of a URL. Use letters, digits and - _ . :")
    return word


def _uuid(value: Any, column: str) -> UUID | None:
    word = _word(value, column)
    try:
        return UUID(word) if word else None
    except ValueError:
        raise Invalid(f"{column}: {word[:80]!r} is not a UUID.") from None


def check_slug(value: Any, column: str = "slug") -> str:
    slug = required(_text(value, column), column)
    if not re.fullmatch(r"\w[\w.-]*(?<!\.)", slug) or len(slug.encode()) > MAX_SLUG_BYTES:
        raise Invalid(f"{column}: {slug[:80]!r} is not safe as a folder name and in a URL. Try {make_slug(slug)!r}.")
    return slug


def check_content(value: Any, column: str = "content") -> str:
    content = _text(value, column)
    if not content.strip():
        raise Invalid(f"{column}: must not be blank.")
    check_limits([(MAIN_FILE, len(content.encode()))])
    return content


def _json(value: Any, column: str) -> Any:
    if isinstance(value, str):
        try:
            value = json.loads(value.strip() or "null")
        except (ValueError, RecursionError) as error:
            raise Invalid(f"{column}: is not valid JSON ({error}).") from None
    check_json(value, column)
    return {} if value is None else value


def _flag(value: Any, column: str) -> bool:
    word = "" if value is None else str(value).strip().lower()
    if word and word not in TRUE + FALSE:
        raise Invalid(f"{column}: {word[:80]!r} is neither true nor false.")
    return word not in FALSE


READERS: dict[str, Callable[[Any, str], Any]] = {
    "id": _id,
    "project_uuid": _uuid,
    "slug": check_slug,
    "name": _text,
    "description": _text,
    "source": _word,
    "repo_id": _key,
    "commit_sha": _word,
    "blob_hash": _word,
    "content": check_content,
    "metadata": _json,
    "enabled": _flag,
}
