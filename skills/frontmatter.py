"""Reads SKILL.md as leniently as agents do. What only a strict validator rejects is a warning."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import yaml

from skills.folders import LFS_POINTER
from skills.text import scrubbed
from skills.yaml_text import Reader, TooComplex

STANDARD_FIELDS = frozenset({"name", "description", "license", "compatibility", "metadata", "allowed-tools"})
LENGTH_LIMITS = {"name": 64, "description": 1024, "compatibility": 500}

_OPENING = re.compile(r"\s*+(?P<comments>(?><!--.*?-->\s*+)*+)---[ \t]*+(?=[\r\n]|\Z)", re.S)
_CLOSING = re.compile(r"[\r\n]---[ \t]*+(?:\r\n?|\n|\Z)")
_CONFLICT = re.compile(r"\n(?:<{7}|>{7})(?:\s|\Z)")
_TOP_LEVEL = re.compile(r"\n(?=[^\s#-])")
_FIELD = re.compile(r"""["']?(\w[\w. -]*+)["']?:(?=\s|\Z)(.*)""", re.S)
_COMMENT = re.compile(r"(?:^|[ \t])#.*", re.M)
_COMMENTED_VALUE = re.compile(r"""\n([\w-]++):[ \t]++[^\s"'|>#\[{][^\n]*?[ \t]#""")
_STRICT_NAME = re.compile(r"[^\W_]++(?:-[^\W_]++)*+")


@dataclass(frozen=True, slots=True)
class Manifest:
    name: str
    description: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    frontmatter: dict[str, Any] = field(default_factory=dict)
    body: str = ""
    problem: str = ""
    warnings: list[str] = field(default_factory=list)


class _Unusable(Exception):
    pass


def read_manifest(data: bytes, folder_name: str) -> Manifest:
    """What a SKILL.md declares. Never raises: an unusable file comes back with its `problem`."""
    folder_name = scrubbed(folder_name)
    warnings: list[str] = []
    try:
        source, body = _split(_decode(data), warnings)
        fields, field_warnings = _remembered_fields(source)
    except _Unusable as error:
        return Manifest(name=folder_name, problem=str(error))
    except TooComplex as error:
        return Manifest(name=folder_name, problem=f"The frontmatter {error}.")

    warnings += field_warnings
    name = " ".join(fields.get("name", "").split())
    description = fields.get("description", "").strip()
    if source:
        warnings.extend(_strict_warnings(fields | {"name": name, "description": description}, folder_name))
    return Manifest(
        name=name or folder_name,
        description=description,
        metadata={key: value for key, value in fields.items() if key not in ("name", "description")},
        frontmatter=dict(fields),
        body=body,
        warnings=warnings,
    )


def _decode(data: bytes) -> str:
    try:
        text = data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise _Unusable(f"SKILL.md is not UTF-8 (line {line}). Save it as UTF-8.") from None
    if b"\0" in data:
        raise _Unusable("SKILL.md holds NUL bytes, so it is not UTF-8 text.")
    if data.startswith(LFS_POINTER):
        raise _Unusable("SKILL.md is a Git LFS pointer, not the file itself.")
    return text


def _split(text: str, warnings: list[str]) -> tuple[str, str]:
    """The frontmatter, with a line feed before and after each line ("" if there is none), and the body."""
    opening = _OPENING.match(text)
    if not opening:
        warnings.append("SKILL.md has no frontmatter, so it has no description and is named after its folder.")
        return "", text
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        raise _Unusable("The frontmatter is unclosed: no second --- line follows it.")
    if opening["comments"]:
        warnings.append("An HTML comment comes before the frontmatter; some agents will not find the frontmatter.")
    source = text[opening.end() : closing.start() + 1].replace("\r\n", "\n").replace("\r", "\n")
    return source, text[closing.end() :]


@lru_cache(maxsize=8)
def _remembered_fields(source: str) -> tuple[dict[str, Any], list[str]]:
    """A skill's consecutive revisions mostly share their frontmatter, and then share its nested values too."""
    warnings: list[str] = []
    return _read_fields(source, warnings), warnings


def _read_fields(source: str, warnings: list[str]) -> dict[str, Any]:
    if _CONFLICT.search(source):
        raise _Unusable("The frontmatter holds merge conflict markers.")
    reader = Reader()
    try:
        fields = reader.read(source)
    except yaml.YAMLError:
        reader = Reader()
        fields = _read_field_by_field(source, reader) or False
        warnings.append("The frontmatter is not valid YAML, so it was read line by line. Quote values with a colon.")
    if fields is None:
        return {}
    if not isinstance(fields, dict):
        raise _Unusable("The frontmatter is not a mapping of `key: value` lines.")

    for key in ("name", "description"):
        if not isinstance(fields.get(key, ""), str):
            written = {name: value for name, value, _ in _top_level_fields(source)}
            fields[key] = _as_text(written[key]) if key in written else json.dumps(fields[key], ensure_ascii=False)
            warnings.append(f"YAML reads the {key} as a list or mapping; it was taken as text. Quote it.")
    if reader.repeated_keys:
        warnings.append(f"Given more than once, so the last value counts: {_listed(reader.repeated_keys)}.")
    if "#" in source and (cut := _COMMENTED_VALUE.findall(source)):
        warnings.append(f"` #` starts a comment, which cuts the value short unless it is quoted: {_listed(cut)}.")
    return fields


def _top_level_fields(source: str) -> Iterator[tuple[str, str, str]]:
    """Each field's key, the source of its value, and its whole source."""
    for chunk in _TOP_LEVEL.split(source):
        if match := _FIELD.match(chunk):
            yield match[1].rstrip(), match[2], chunk + "\n"


def _read_field_by_field(source: str, reader: Reader) -> dict[str, Any]:
    """One broken field is taken as text and leaves the others as YAML reads them."""
    fields: dict[str, Any] = {}
    for key, written, chunk in _top_level_fields(source):
        try:
            value = reader.read(chunk)[key]
        except (yaml.YAMLError, KeyError, TypeError):
            value = _as_text(written)
        reader.put(fields, key, value)
    return fields


def _as_text(written: str) -> str:
    text = _one_line(written)
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        # JavaScript tools escape an emoji as a surrogate pair, which JSON allows and libyaml does not.
        with suppress(ValueError):
            return scrubbed(json.loads(text))
        if text[0] not in text[1:-1]:
            return text[1:-1]
    return _one_line(_COMMENT.sub("", written))


def _one_line(text: str) -> str:
    return " ".join(filter(None, map(str.strip, text.split("\n"))))


def _strict_warnings(fields: dict[str, Any], folder_name: str) -> Iterator[str]:
    name = unicodedata.normalize("NFKC", fields["name"])
    if not name:
        yield "There is no name, so the folder's name is used."
    elif name != name.lower() or not _STRICT_NAME.fullmatch(name):
        yield "The name should be lower-case letters and digits, joined by single hyphens."
    if name and folder_name and name != unicodedata.normalize("NFKC", folder_name):
        yield "The name differs from the folder's name."
    if not fields["description"]:
        yield "There is no description, so agents cannot tell when to use this skill."
    for key, limit in LENGTH_LIMITS.items():
        if isinstance(value := fields.get(key), str) and len(value) > limit:
            yield f"The {key} has {len(value):,} characters; the Agent Skills format allows {limit:,}."
    if extra := [key for key in fields if key not in STANDARD_FIELDS]:
        yield f"Fields outside the Agent Skills format: {_listed(extra)}."


def _listed(keys: list[str], most: int = 8) -> str:
    distinct = list(dict.fromkeys(keys))
    rest = f" and {len(distinct) - most:,} more" if len(distinct) > most else ""
    return ", ".join(key[:64] for key in distinct[:most]) + rest
