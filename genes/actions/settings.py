from uuid import UUID

from django.db import transaction

from genes.models import Event
from skills.access import Actor, Role
from skills.models import Project
from skills.text import required

OPTIONS = {"manual_edit_auto_select": "selecting on edit", "require_evaluation": "the evaluation gate"}


def record_setting(project_id: UUID, actor: Actor, what: str, **data: object) -> None:
    Event.objects.create(
        project_id=project_id, kind=Event.Kind.SETTINGS, actor=actor.name, at=actor.now(), reason=what, data=data
    )


@transaction.atomic
def configure_project(*, project: Project, name: str, actor: Actor, **options: bool) -> None:
    """`options` are those in OPTIONS."""
    actor.require(Role.OWNER, project.pk)
    name = required(name, "name", 200)
    current = Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    changes = [f"Renamed the project to {name}."] if name != current.name else []
    changes += [
        f"Switched {OPTIONS[option]} {'on' if value else 'off'}."
        for option, value in options.items()
        if value != getattr(current, option)
    ]
    if changes:
        Project.objects.filter(pk=project.pk).update(name=name, **options)
        record_setting(project.pk, actor, " ".join(changes))
