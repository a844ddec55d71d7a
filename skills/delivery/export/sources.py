"""Where an export gets the live skills, and the plainest such place: this machine's database."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Protocol

from skills.delivery.listing import read_listing, with_folders
from skills.folders import Folder
from skills.models import Project


class Source(Protocol):
    project_id: str
    project: str

    def skills(self, held: Mapping[str, str], scratch: Path) -> Iterator[tuple[str, Folder | None]]:
        """Every live skill by slug. In place of a folder, None says that the hash in `held` is the live one."""


class Database:
    def __init__(self, project: Project) -> None:
        self._key = project.pk
        self.project_id, self.project = str(project.pk), project.slug

    def skills(self, held: Mapping[str, str], scratch: Path) -> Iterator[tuple[str, Folder | None]]:
        changed = []
        for skill in read_listing(self._key).skills:
            if held.get(skill.slug) == skill.content_hash:
                yield skill.slug, None
            else:
                changed.append(skill)
        for skill, folder in with_folders(changed):
            yield skill.slug, folder
