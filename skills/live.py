"""The live side of a skill: the one place that writes it, and the context that agents read from it."""

from typing import Any
from uuid import UUID

from django.db.models import F, QuerySet
from django.utils import timezone

from skills.models import Project, Skill, Snapshot
from skills.store import check_whole, read_main


def materialise(*, skill_id: str, snapshot: Snapshot, name: str, description: str, metadata: Any) -> None:
    """Write a skill's live columns. Only a selection calls this, inside its transaction."""
    if len(snapshot.files) > 1:
        check_whole(snapshot)
    Skill.objects.filter(pk=skill_id).update(
        name=name,
        description=description,
        metadata=metadata,
        content=read_main(snapshot).decode(),
        snapshot=snapshot,
        updated_at=timezone.now(),
    )


def count_decision(project_id: UUID) -> None:
    """Tell every server process that what it has cached for this project's agents is out of date."""
    Project.objects.filter(pk=project_id).update(decisions=F("decisions") + 1)


def live_skills(project_id: UUID) -> QuerySet[Skill]:
    return Skill.objects.filter(project=project_id, enabled=True, archived=False, snapshot__isnull=False)


def build_context(project_id: UUID) -> list[dict[str, str]]:
    """The enabled live skills, in an order that no database's collation can change."""
    rows = live_skills(project_id).values_list("pk", "slug", "name", "description", "content", "snapshot")
    keys = ("skill_id", "slug", "name", "description", "content", "content_hash")
    return sorted((dict(zip(keys, row, strict=True)) for row in rows), key=lambda skill: skill["slug"])
