"""Who is acting, and what they may do."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING
from uuid import UUID

from django.db import models
from django.utils import timezone

from skills.errors import Forbidden, NotFound

if TYPE_CHECKING:
    from django.contrib.auth.models import User


class Role(models.TextChoices):
    """In rising order: each role may do all that those before it may."""

    AGENT = "agent"
    VIEWER = "viewer"
    EDITOR = "editor"
    REVIEWER = "reviewer"
    OWNER = "owner"


RANK = {role: rank for rank, role in enumerate(Role.values)}


@dataclass(frozen=True)
class Actor:
    name: str  # What history shows.
    key: str  # Who it is, whatever the name: "user:7", "token:3", "operator".
    role: str = Role.OWNER
    project_id: UUID | None = None  # None holds the role in every project.
    at: datetime | None = None  # Only the sample project's made-up people act in the past.

    def now(self) -> datetime:
        return self.at or timezone.now()

    @property
    def is_operator(self) -> bool:
        return self.project_id is None

    @property
    def can(self) -> dict[str, bool]:
        """For templates: `{% if actor.can.reviewer %}`."""
        return {role: self.has(role) for role in RANK}

    def has(self, role: str) -> bool:
        return RANK[self.role] >= RANK[role]

    def require(self, role: str, project_id: UUID) -> None:
        if self.project_id not in (None, project_id):
            raise NotFound("No such project.")
        if not self.has(role):
            raise Forbidden(f"This needs the {role} role; yours is {self.role}.")


OPERATOR = Actor("command line", "operator")


def user_actor(user: "User", role: str = Role.OWNER, project_id: UUID | None = None) -> Actor:
    return Actor(user.get_username(), f"user:{user.pk}", role, project_id)
