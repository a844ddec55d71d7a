"""The live skills of the request being served, and their files as MCP resources."""

import base64
import mimetypes
from contextlib import suppress
from contextvars import ContextVar
from posixpath import splitext
from urllib.parse import quote

from mcp.extensions.skills.types import is_skill_name
from mcp.types import BlobResourceContents, TextResourceContents

from skills.delivery.listing import Listed, Listing, snapshots_of
from skills.errors import NotFound
from skills.folders import MAIN_FILE, SYMLINK, Entry
from skills.models import Snapshot
from skills.store import read_entries

LISTING: ContextVar[Listing] = ContextVar("listing")
SCHEME = "skill://"
MEDIA_TYPES = mimetypes.MimeTypes().types_map[True] | {".md": "text/markdown"}


def root_of(skill: Listed) -> str:
    """The last segment must be the skill's name, which need not be unique; the slug is."""
    return f"{skill.slug}/{skill.name}" if skill.name != skill.slug and is_skill_name(skill.name) else skill.slug


def uri_of(skill: Listed, path: str = MAIN_FILE) -> str:
    return SCHEME + quote(f"{root_of(skill)}/{path}")


def files_of(snapshot: Snapshot) -> dict[str, Entry]:
    """By path, with the main file under its standard spelling. MCP has no links."""
    main = snapshot.main
    return {MAIN_FILE if entry == main else entry.path: entry for entry in snapshot.entries if entry.mode != SYMLINK}


def read_file(skill: Listed, path: str) -> TextResourceContents | BlobResourceContents:
    """Exact bytes either way, since hosts check them against a digest."""
    [snapshot] = snapshots_of([skill])
    if not (entry := files_of(snapshot).get(path)):
        if link := next((entry for entry in snapshot.entries if entry.path == path and entry.mode == SYMLINK), None):
            raise NotFound(f"{path!r} is a link to {_data(link).decode(errors='replace')!r}, not a file.")
        raise NotFound(f"{skill.slug} has no file {path!r}.")
    data, uri, media_type = _data(entry), uri_of(skill, path), MEDIA_TYPES.get(splitext(path)[1].lower())
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return TextResourceContents(uri=uri, mime_type=media_type or "text/plain", text=data.decode())
    blob = base64.b64encode(data).decode()
    return BlobResourceContents(uri=uri, mime_type=media_type or "application/octet-stream", blob=blob)


def _data(entry: Entry) -> bytes:
    return read_entries([entry])[entry.path].data
