from django.db import transaction

from genes.actions.settings import record_setting
from skills.access import Actor, Role
from skills.models import Project
from skills.models.feed import Feed


def create_feed(*, project: Project, actor: Actor) -> Feed:
    """Turn the discovery feed on. If it is on already, its address stays."""
    actor.require(Role.OWNER, project.pk)
    with transaction.atomic():
        feed, created = Feed.objects.get_or_create(project=project, defaults={"created_by": actor.name})
        if created:
            record_setting(project.pk, actor, "Created the discovery feed's address.")
    return feed


def revoke_feed(*, project: Project, actor: Actor) -> None:
    actor.require(Role.OWNER, project.pk)
    with transaction.atomic():
        if Feed.objects.filter(project=project).delete()[0]:
            record_setting(project.pk, actor, "Revoked the discovery feed's address.")
