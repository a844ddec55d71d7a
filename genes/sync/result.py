from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

# Told how many versions are done, and how many there are.
Progress = Callable[[int, int], None]


class Problem(NamedTuple):
    path: str
    cause: str


class Added(NamedTuple):
    """The revisions that one skill gained."""

    slug: str
    first_version: int
    last_version: int
    reason: str  # The last one's.


@dataclass
class SyncResult:
    source: str
    commit: str | None = None
    skills_created: int = 0
    revisions_created: int = 0
    skills_adopted: int = 0
    problems: list[Problem] = field(default_factory=list)  # Every folder that is unusable at the head.
    warnings: list[str] = field(default_factory=list)
    error: str | None = None

    # What is news in this run.
    added: dict[str, Added] = field(default_factory=dict)  # By gene id.
    removed: list[str] = field(default_factory=list)  # Slugs.
    new_problems: list[Problem] = field(default_factory=list)
    new_warnings: list[str] = field(default_factory=list)

    @property
    def has_news(self) -> bool:
        return any((self.added, self.skills_adopted, self.removed, self.new_problems, self.new_warnings))

    def as_json(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "commit": self.commit,
            "skills_created": self.skills_created,
            "revisions_created": self.revisions_created,
            "skills_adopted": self.skills_adopted,
            "skills_removed": len(self.removed),
            "problems": [problem._asdict() for problem in self.problems],
            "warnings": self.warnings,
            "error": self.error,
        }
