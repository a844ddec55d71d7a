from collections.abc import Sequence

from django.db import transaction

from genes.actions.settings import record_setting
from genes.models import Webhook
from genes.models.webhook import Topic
from genes.webhooks.announce import send
from skills.access import Actor, Role
from skills.errors import Invalid
from skills.models import Project
from skills.text import required


@transaction.atomic
def add_webhook(*, project: Project, url: str, topics: Sequence[str], actor: Actor) -> Webhook:
    from genes.webhooks.post import check_url, new_secret

    actor.require(Role.OWNER, project.pk)
    checked = check_url(required(url, "url", 2000))
    if not topics or not set(topics) <= set(Topic.values):
        raise Invalid(f"topics: choose from {', '.join(Topic.values)}.")
    webhook = project.webhooks.create(url=str(checked), secret=new_secret(), topics=list(topics))
    record_setting(project.pk, actor, f"Added a webhook to {webhook}.")
    return webhook


@transaction.atomic
def remove_webhook(*, webhook: Webhook, actor: Actor) -> None:
    actor.require(Role.OWNER, webhook.project_id)
    webhook.delete()
    record_setting(webhook.project_id, actor, f"Removed a webhook to {webhook}.")


def ping_webhook(*, webhook: Webhook, actor: Actor) -> None:
    actor.require(Role.OWNER, webhook.project_id)
    send([webhook], "ping", [f"{actor.name} sent this test from Skillgene."], [], "")
