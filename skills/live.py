"""The live side of a skill: the one place that writes it, and which skills agents get."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from skills.bulk import update_rows
from skills.models import Skill, Snapshot
from skills.sql import run_sql
from skills.store import check_whole, read_mains


class Live(NamedTuple):
    skill_id: str
    snapshot: Snapshot
    name: str
    description: str
    metadata: Any


def materialise(skills: Sequence[Live]) -> None:
    """Write skills' live columns. Only a selection calls this, inside its transaction."""
    if folders := [live.snapshot for live in skills if len(live.snapshot.files) > 1]:
        check_whole(*folders)
    mains = read_mains([live.snapshot for live in skills])
    rows = [
        Skill(
            id=live.skill_id,
            name=live.name,
            description=live.description,
            metadata=live.metadata,
            content=main.decode(),
            snapshot_id=live.snapshot.pk,
        )
        for live, main in zip(skills, mains, strict=True)
    ]
    update_rows(rows, ("name", "description", "metadata", "content", "snapshot", "updated_at"))


def count_decision(project_id: UUID) -> None:
    """Tell every server process that what it has cached for this project's agents is out of date."""
    run_sql("UPDATE skills_project SET decisions = decisions + 1 WHERE project_uuid = %s", project_id.hex)


def live_skills(project_id: UUID) -> QuerySet[Skill]:
    return Skill.objects.filter(project=project_id, enabled=True, archived=False, snapshot__isnull=False)
