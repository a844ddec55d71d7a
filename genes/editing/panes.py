"""The files that are open in the editor. The form carries them whole, so the server keeps no draft."""

import base64
import binascii
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from django.template.defaultfilters import filesizeformat

from genes.diff.text import MAX_TEXT_BYTES
from genes.drafts import Changes
from genes.editing.textarea import as_typed, to_bytes, to_text
from skills.errors import Invalid
from skills.folders import EXECUTABLE, REGULAR, SYMLINK, Entry, File, check_limits
from skills.store import read_blobs, read_entries

Entries = Mapping[str, Entry]


@dataclass
class Pane:
    path: str
    origin: str = ""  # Its path in the parent revision, percent-encoded so that a browser returns it unchanged.
    text: str | None = None  # None for content that cannot be typed.
    upload: str = ""  # Base64 of the bytes that replace the parent's.
    executable: bool = False
    deleted: bool = False
    note: str = ""
    key: str = field(default_factory=lambda: "k" + secrets.token_hex(6))

    @property
    def old_path(self) -> str:
        return unquote(self.origin)

    @property
    def new_path(self) -> str:
        # A one-line field drops the line breaks that a file's name may hold.
        if self.origin and self.path == _one_line(self.old_path):
            return self.old_path
        return self.path.strip().replace("\\", "/").removeprefix("./")


def _one_line(path: str) -> str:
    return path.replace("\r", "").replace("\n", "")


def open_pane(entry: Entry) -> Pane:
    pane = Pane(_one_line(entry.path), quote(entry.path), executable=entry.mode == EXECUTABLE)
    if entry.size > MAX_TEXT_BYTES:
        pane.note = _untypable(entry.size)
    elif (data := read_blobs([entry.sha256]).get(entry.sha256)) is None:
        pane.note = "Its content was purged. Delete it, or upload a file in its place."
    elif entry.mode == SYMLINK:
        pane.note = f"A link to {data.decode(errors='replace')[:300]}. It can be renamed or deleted."
    else:
        _fill(pane, data)
    return pane


def upload_pane(path: str, data: bytes, entries: Entries) -> Pane:
    """An uploaded file. It replaces the file that has its path."""
    check_limits([(path, len(data))])
    pane = Pane(path, upload=base64.b64encode(data).decode())
    if entry := entries.get(pane.new_path):
        pane.origin, pane.executable = quote(entry.path), entry.mode == EXECUTABLE
    _fill(pane, data)
    return pane


def _fill(pane: Pane, data: bytes) -> None:
    pane.text = to_text(data) if len(data) <= MAX_TEXT_BYTES else None
    if pane.text is None:
        pane.note = _untypable(len(data))


def _untypable(size: int) -> str:
    why = "too large to edit here" if size > MAX_TEXT_BYTES else "not UTF-8 text"
    return f"This file ({filesizeformat(size)}) is {why}. It can be renamed, deleted or replaced by an upload."


def posted_panes(fields: Mapping[str, str]) -> list[Pane]:
    keys = [name.removesuffix("-path") for name in fields if name.endswith("-path")]
    return [
        Pane(
            key=key,
            path=fields[f"{key}-path"],
            origin=fields.get(f"{key}-origin", ""),
            text=as_typed(fields[f"{key}-text"]) if f"{key}-text" in fields else None,
            upload=fields.get(f"{key}-upload", ""),
            executable=f"{key}-executable" in fields,
            deleted=f"{key}-deleted" in fields,
            note=fields.get(f"{key}-note", ""),
        )
        for key in keys
    ]


def changes_in(panes: Sequence[Pane], entries: Entries) -> Changes:
    """What the panes do to the parent's `entries`. A file that they leave as it was is not in it."""
    opened = {pane.old_path for pane in panes if pane.origin}
    if unknown := opened - entries.keys():
        raise Invalid(f"The revision that you are editing has no file {min(unknown)!r}.")
    kept = [pane for pane in panes if not pane.deleted]
    stored = read_entries([entries[pane.old_path] for pane in kept if pane.origin and not pane.upload])
    written: dict[str, File] = {}
    for pane in kept:
        path = pane.new_path
        if not path:
            raise Invalid("A file has no path. Give it one, or delete it.")
        if path in written or (path in entries and path not in opened):
            raise Invalid(f"Two files have the path {path!r}. Rename or delete one of them.")
        written[path] = _file(pane, _uploaded(pane) if pane.upload or not pane.origin else stored[pane.old_path])
    changed = {path: file for path, file in written.items() if file != stored.get(path)}
    return dict.fromkeys(opened - written.keys()) | changed


def _uploaded(pane: Pane) -> File:
    try:
        return File(base64.b64decode(pane.upload, validate=True))
    except (binascii.Error, ValueError):
        raise Invalid(f"The upload of {pane.new_path!r} is damaged. Upload it again.") from None


def _file(pane: Pane, before: File) -> File:
    if before.mode == SYMLINK and pane.text is None:
        return before
    data = before.data if pane.text is None else to_bytes(pane.text, before.data)
    return File(data, EXECUTABLE if pane.executable else REGULAR)
