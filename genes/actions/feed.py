from django.db import transaction

from genes.models import Event
from skills.access import Actor, Role
from skills.models import Project
from skills.models.feed import Feed


def create_feed(*, project: Project, actor: Actor) -> Feed:
    """Turn the discovery feed on. If it is on already, its address stays."""
    actor.require(Role.OWNER, project.pk)
    with transaction.atomic():
        feed, created = Feed.objects.get_or_create(project=project, defaults={"created_by": actor.name})
        if created:
            _record(project, actor, "Created the discovery feed's address.")
    return feed


def revoke_feed(*, project: Project, actor: Actor) -> None:
    actor.require(Role.OWNER, project.pk)
    with transaction.atomic():
        if Feed.objects.filter(project=project).delete()[0]:
            _record(project, actor, "Revoked the discovery feed's address.")


def _record(project: Project, actor: Actor, what: str) -> None:
    Event.objects.create(project=project, kind=Event.Kind.SETTINGS, actor=actor.name, reason=what)
