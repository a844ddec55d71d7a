"""What exports have written into a folder, kept in that folder."""

import os
from dataclasses import dataclass
from pathlib import Path

import orjson

from skills.errors import Invalid
from skills.folders import check_path

OWN_PREFIX = ".skillgene"
RECORD = f"{OWN_PREFIX}-export.json"


@dataclass
class Version:
    content_hash: str
    # Each path's mode and SHA-256 as this disk reported them; some disks keep no modes, or respell names.
    files: dict[str, str]


@dataclass
class Written:
    project_id: str
    project: str
    # More than one only while a folder is being replaced: after a kill, the disk holds one of them.
    versions: list[Version]


Record = dict[str, Written]


def check_folder_name(slug: str) -> None:
    check_path(slug)
    if set(slug) & set("/\\:") or not slug.isprintable() or slug.casefold().startswith(OWN_PREFIX):
        raise Invalid(f"{slug!r} cannot be the name of a skill's folder.")


def read_record(root: Path) -> Record:
    try:
        skills = orjson.loads((root / RECORD).read_bytes())["skills"]
        for slug in skills:
            check_folder_name(slug)
        return {
            slug: Written(**{**fields, "versions": [Version(**version) for version in fields["versions"]]})
            for slug, fields in skills.items()
        }
    except FileNotFoundError:
        return {}
    except (Invalid, ValueError, LookupError, TypeError, AttributeError) as error:
        raise Invalid(f"{root / RECORD} is damaged. Delete it and the exported skills, then export again.") from error


def write_record(root: Path, record: Record, scratch: Path) -> None:
    with (scratch / RECORD).open("xb") as draft:
        draft.write(orjson.dumps({"skills": record}, option=orjson.OPT_SORT_KEYS))
        draft.flush()
        os.fsync(draft.fileno())
    os.replace(draft.name, root / RECORD)
