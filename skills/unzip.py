"""Reads the skill folders in a zip that somebody else made. Names and sizes are checked before anything is unpacked."""

import io
import posixpath
import stat
import struct
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from typing import NamedTuple

from django.conf import settings

from skills.archives import SAFE_METHODS, read_member
from skills.errors import Invalid, TooLarge
from skills.folders import Folder, check_limits, check_path, is_main

MAX_SKILLS = 200
MAX_ENTRIES = 50_000
ENTRY_MARK = b"PK\x01\x02"
ENCRYPTED, UTF8_NAME = 0x1, 0x800
CLUTTER = {"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".git"}
DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError, NotImplementedError, OverflowError)


class Unzipped(NamedTuple):
    skills: dict[str, Folder]  # By the folder's path in the zip, which is "" for its top.
    left_out: list[str]  # Files that are in no skill's folder.


def check_zip_size(size: int) -> None:
    if size > settings.MAX_SKILL_BYTES:
        raise TooLarge(f"The zip takes {size:,} bytes; the limit, packed or unpacked, is {settings.MAX_SKILL_BYTES:,}.")


def read_skills(data: bytes, name_encoding: str = "") -> Unzipped:
    """Each file belongs to the nearest SKILL.md above it. `name_encoding` is for names that are not UTF-8."""
    check_zip_size(len(data))
    # Opening an archive builds an object for each entry, so they are counted first.
    if data.count(ENTRY_MARK) > MAX_ENTRIES:
        raise TooLarge(f"The zip has more than {MAX_ENTRIES:,} entries.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            groups, left_out = _by_skill(_listing(archive, name_encoding))
            for group in groups.values():
                check_limits([(path, info.file_size) for path, info in group.items()])
            check_zip_size(sum(info.file_size for group in groups.values() for info in group.values()))
            skills = {
                root: {p: read_member(archive, info) for p, info in group.items()} for root, group in groups.items()
            }
    except DAMAGE as error:
        if not data.startswith(b"PK"):
            raise Invalid("This file is not a zip archive.") from None
        raise Invalid(f"The zip is damaged or cut short ({str(error)[:200] or 'it ends early'}).") from None
    return Unzipped(skills, left_out)


def _listing(archive: zipfile.ZipFile, name_encoding: str) -> dict[str, zipfile.ZipInfo]:
    files: dict[str, zipfile.ZipInfo] = {}
    for info in archive.infolist():
        # macOS spells an accent as a character of its own, and old Windows tools separate with backslashes.
        path = unicodedata.normalize("NFC", _name(info, name_encoding)).replace("\\", "/").removeprefix("./")
        names = path.split("/")
        is_folder = not names[-1] or stat.S_ISDIR(info.external_attr >> 16)
        if is_folder or names[-1].startswith("._") or not CLUTTER.isdisjoint(map(str.lower, names)):
            continue
        check_path(path)
        if path in files:
            raise Invalid(f"The zip holds {path!r} twice.")
        if info.flag_bits & ENCRYPTED:
            raise Invalid("The zip is encrypted. Make one without a password.")
        if info.compress_type not in SAFE_METHODS:
            raise Invalid(f"{path} is compressed with an unusual method. Make the zip with the standard one, Deflate.")
        files[path] = info
    return files


def _name(info: zipfile.ZipInfo, name_encoding: str) -> str:
    name = info.orig_filename
    if info.flag_bits & UTF8_NAME:
        return name
    raw = name.encode("cp437")
    try:
        return raw.decode(name_encoding or "utf-8")
    except UnicodeDecodeError:
        # The format's own code page is believed while it gives Latin letters; another one gives box drawings.
        if not name_encoding and all(c.isascii() or c == "ß" or "LATIN" in unicodedata.name(c) for c in name):
            return name
    raise Invalid(
        f"The file name {raw.decode(errors='replace')!r} is not {name_encoding or 'UTF-8'}. "
        "Choose the language of the Windows that made this zip."
    )


def _by_skill(files: dict[str, zipfile.ZipInfo]) -> tuple[dict[str, dict[str, zipfile.ZipInfo]], list[str]]:
    roots = {posixpath.dirname(path) for path in files if is_main(posixpath.basename(path))}
    if not roots:
        raise Invalid("The zip holds no SKILL.md, so there is no skill in it.")
    if len(roots) > MAX_SKILLS:
        raise TooLarge(f"The zip holds {len(roots):,} skills; the limit is {MAX_SKILLS}. Connect a repository instead.")
    groups: dict[str, dict[str, zipfile.ZipInfo]] = defaultdict(dict)
    left_out = []
    for path, info in sorted(files.items()):
        root = posixpath.dirname(path)
        while root and root not in roots:
            root = posixpath.dirname(root)
        if root in roots:
            groups[root][path[len(root) :].lstrip("/")] = info
        else:
            left_out.append(path)
    return groups, left_out
