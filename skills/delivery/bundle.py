"""Every live skill's folder in one zip, as `<slug>/<path>`: writing it, and reading one that a server sent."""

import hashlib
import io
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import IO

import orjson

from skills.archives import SAFE_METHODS, add_folder, read_member
from skills.delivery.export.record import check_folder_name
from skills.errors import Invalid, Refused
from skills.folders import Folder, check_limits, check_paths, main_path

CHUNK_BYTES = 256 * 1024


def bundle_digest(content_hashes: Mapping[str, str]) -> str:
    """The bundle's ETag, from each slug's hash. An export works it out from the folders that it holds."""
    return hashlib.sha256(orjson.dumps(content_hashes, option=orjson.OPT_SORT_KEYS)).hexdigest()


class _Pipe(io.RawIOBase):
    """Cannot seek, so zipfile never goes back to bytes that have been sent."""

    def __init__(self) -> None:
        self.waiting = bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.waiting += data
        return len(data)

    def take(self) -> bytes:
        data, self.waiting = bytes(self.waiting), bytearray()
        return data


def bundle_chunks(folders: Iterable[tuple[str, Folder]]) -> Iterator[bytes]:
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for slug, folder in folders:
            add_folder(archive, {f"{slug}/{path}": file for path, file in folder.items()})
            if len(pipe.waiting) > CHUNK_BYTES:
                yield pipe.take()
    yield pipe.take()


def read_bundle(file: IO[bytes]) -> Iterator[tuple[str, Folder]]:
    """One folder at a time, each held to the rules and limits of a stored one."""
    try:
        with zipfile.ZipFile(file) as archive:
            for slug, members in _members_by_skill(archive).items():
                yield slug, {path: read_member(archive, info) for path, info in members.items()}
    except (Refused, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise Invalid(f"The server sent a bad bundle: {error}") from error


def _members_by_skill(archive: zipfile.ZipFile) -> dict[str, dict[str, zipfile.ZipInfo]]:
    members = [info for info in archive.infolist() if not info.filename.endswith("/")]
    skills: dict[str, dict[str, zipfile.ZipInfo]] = defaultdict(dict)
    for info in members:
        slug, _, path = info.filename.partition("/")
        if path in skills[slug]:
            raise Invalid(f"{info.filename!r} is in it twice.")
        if info.compress_type not in SAFE_METHODS:
            raise Invalid(f"{info.filename!r} is compressed by an unknown method.")
        skills[slug][path] = info
    for slug, files in skills.items():
        check_folder_name(slug)
        check_paths(files)
        check_limits([(path, info.file_size) for path, info in files.items()])
        if not main_path(files):
            raise Invalid(f"{slug!r} has no SKILL.md.")
    return skills
