"""The discovery feed that `npx skills add` reads, and the skills which that client would silently drop."""

import hashlib
import re
from collections.abc import Iterator

import orjson
import yaml

from skills.archives import write_zip
from skills.delivery.cache import MB, Cache
from skills.delivery.listing import Listed, Listing, batches, with_folders, with_mains
from skills.folders import MAIN_FILE, SYMLINK
from skills.models import Snapshot
from skills.yaml_text import Reader, TooComplex

SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
MAX_DESCRIPTION, MAX_FILES, MAX_BYTES = 1024, 1000, 50 * MB
NAME = re.compile(r"(?=.{1,64}\Z)[a-z0-9]+(?:-[a-z0-9]+)*")
FRONTMATTER = re.compile(r"\ufeff?---\r?\n(.*?)\r?\n---", re.S)
WINDOWS_PATH = re.compile(r"^[A-Za-z]:|\\")
# Unquoted values that YAML 1.2 reads as a number, a truth value or nothing.
NOT_TEXT = re.compile(
    r"^(?:name|description):[ \t]+(?:[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|0x[\da-fA-F]+|0o[0-7]+"
    r"|true|True|TRUE|false|False|FALSE|null|Null|NULL|~)[ \t]*(?:[ \t]#.*)?\r?$(?!\n[ \t]+[^\s#])",
    re.M,
)

_causes: Cache[str] = Cache(16 * MB)
_dropped: Cache[dict[str, str]] = Cache(8 * MB)
_digests: Cache[str] = Cache(8 * MB)


def dropped_skills(listing: Listing) -> dict[str, str]:
    """Slug to cause."""
    if (known := _dropped.get(listing.project_id, listing.digest)) is not None:
        return known
    causes = {skill: _causes.get(skill) for skill in listing.skills}
    for skill, snapshot, main in with_mains([skill for skill, cause in causes.items() if cause is None]):
        cause = _frontmatter_fault(main.decode()) or _entry_fault(skill) or _archive_fault(snapshot)
        causes[skill] = _causes.put(skill, cause, len(cause) + len(skill.description))
    dropped = {skill.slug: cause for skill, cause in causes.items() if cause}
    return _dropped.put(listing.project_id, dropped, sum(map(len, [*dropped, *dropped.values()])), listing.digest)


def _entry_fault(skill: Listed) -> str:
    if not NAME.fullmatch(skill.slug):
        return "Its folder's name is not 1 to 64 of a-z and 0-9, joined by single hyphens."
    # JavaScript counts an emoji as two.
    if not 0 < len(skill.description.encode("utf-16-le")) // 2 <= MAX_DESCRIPTION:
        return f"Its description is empty, or longer than {MAX_DESCRIPTION:,} characters."
    return ""


def _archive_fault(snapshot: Snapshot) -> str:
    entries = snapshot.entries
    if MAIN_FILE not in {entry.path for entry in entries}:
        return "Its main file is not spelled SKILL.md."
    if link := next((entry.path for entry in entries if entry.mode == SYMLINK), None):
        return f"It has a link, {link}."
    if path := next((entry.path for entry in entries if WINDOWS_PATH.search(entry.path)), None):
        return f"{path} looks like a Windows path."
    if len(entries) > MAX_FILES or sum(entry.size for entry in entries) > MAX_BYTES:
        return f"It has more than {MAX_FILES:,} files or {MAX_BYTES // MB} MiB."
    return ""


def _frontmatter_fault(content: str) -> str:
    if not (block := FRONTMATTER.match(content)):
        return "Its SKILL.md does not start with frontmatter between two --- lines."
    reader = Reader()
    try:
        fields = reader.read(block[1])
    except (yaml.YAMLError, TooComplex):
        return "Its frontmatter is not valid YAML. Quote values that hold a colon."
    if reader.repeated_keys:
        return "Its frontmatter gives a field twice."
    values = [fields.get("name"), fields.get("description")] if isinstance(fields, dict) else [None]
    if not all(value and isinstance(value, str) for value in values) or NOT_TEXT.search(block[1]):
        return "Its frontmatter does not give both name and description as text."
    return ""


def index_chunks(listing: Listing) -> Iterator[bytes]:
    dropped = dropped_skills(listing)
    entries = []
    for batch in batches([skill for skill in listing.skills if skill.slug not in dropped]):
        digests = {skill: _digests.get(skill.content_hash) for skill in batch}
        for skill, folder in with_folders([skill for skill, digest in digests.items() if not digest]):
            digests[skill] = _digests.put(skill.content_hash, hashlib.sha256(write_zip(folder)).hexdigest(), 0)
        entries += [
            {
                "name": skill.slug,
                "type": "archive",
                "description": skill.description,
                "url": f"{skill.slug}.zip",
                "digest": f"sha256:{digest}",
            }
            for skill, digest in digests.items()
        ]
    yield orjson.dumps({"$schema": SCHEMA, "skills": entries})


def archive_chunks(skill: Listed) -> Iterator[bytes]:
    for _, folder in with_folders([skill]):
        yield write_zip(folder)
