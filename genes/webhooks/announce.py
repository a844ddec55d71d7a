"""What each event says. Messages are queued in the database, so one whose transaction fails is never sent."""

import html
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils.text import Truncator

from genes.models import Event, Gene, GeneRevision, Origin, Webhook
from genes.models.webhook import Topic
from skills.models import Project, Repository
from skills.models.base import new_id
from skills.sql import run_sql

# Lines in the text of one message, and items in its data.
MAX_LINES, MAX_ITEMS = 10, 500


def announce_waiting(project_id: UUID, gene_ids: Sequence[str]) -> None:
    """Announce those of these genes that have a revision waiting."""
    if not (hooks := _listeners(project_id, Topic.WAITING)):
        return
    genes = Gene.objects.filter(project=project_id, waiting_revision__isnull=False).select_related("waiting_revision")
    tips = [gene.waiting_revision for gene in genes.in_bulk(gene_ids).values() if gene.waiting_revision]
    if tips := sorted(tips, key=str):
        lines = [f"{tip} waits for review: {tip.mutation_reason}" for tip in tips]
        items = [_item(tip, tip.created_by, tip.mutation_reason) for tip in tips]
        send(hooks, Topic.WAITING, lines, items, "review/")


def owe_announcement(repository: Repository) -> None:
    """A sync commits many batches and sends one message. This note, stored before them, outlives a kill."""
    if not repository.unannounced_since and _listeners(repository.project_id, Topic.WAITING):
        repository.unannounced_since = new_id()
        repository.save(update_fields=["unannounced_since"])


def announce_synced(repository: Repository) -> None:
    """Announce what waits of the revisions that syncs have stored since the note. The caller holds the sync lock."""
    if since := repository.unannounced_since:
        genes = Gene.objects.filter(
            skill__repository=repository, waiting_revision__gt=since, waiting_revision__origin=Origin.GIT_SYNC
        )
        with transaction.atomic():
            announce_waiting(repository.project_id, list(genes.values_list("pk", flat=True)))
            Repository.objects.filter(pk=repository.pk).update(unannounced_since="")


def announce_decisions(events: Sequence[Event]) -> None:
    """Announce selections, or rollbacks, made together in one project."""
    topic = Topic.ROLLED_BACK if events[0].kind == Event.Kind.ROLLBACK else Topic.SELECTED
    if events[0].project_id and (hooks := _listeners(events[0].project_id, topic)):
        verb = "rolled back to" if topic == Topic.ROLLED_BACK else "selected"
        lines = [f"{event.actor} {verb} {event.revision}: {event.reason}" for event in events]
        items = [_item(event.revision, event.actor, event.reason) for event in events if event.revision]
        send(hooks, topic, lines, items, "activity/")


def announce_failed_sync(repository: Repository, error: str) -> None:
    if hooks := _listeners(repository.project_id, Topic.SYNC_FAILED):
        item = {"source": repository.source, "error": error}
        send(hooks, Topic.SYNC_FAILED, [f"Syncing {repository.source} failed: {error}"], [item], "review/")


@transaction.atomic
def send(hooks: Sequence[Webhook], topic: str, lines: Sequence[str], items: Sequence[Any], page: str) -> None:
    from genes.tasks.webhooks import deliver

    project = hooks[0].project
    url = f"{settings.PUBLIC_URL}/p/{quote(project.slug)}/{page}" if settings.PUBLIC_URL else None
    payload = {
        "text": _slack_text(project, lines, url),
        "mrkdwn": False,
        "event": topic,
        "project": {"project_uuid": str(project.pk), "slug": project.slug},
        "url": url,
        "count": len(items),
        "items": items[:MAX_ITEMS],
    }
    for hook in hooks:
        deliver.enqueue(hook.deliveries.create(topic=topic, payload=payload).pk, 1)


def _listeners(project_id: UUID, topic: str) -> list[Webhook]:
    # Every write asks, and most projects have none: plain SQL answers that ten times sooner than the ORM.
    if not run_sql("SELECT 1 FROM genes_webhook WHERE project_id = %s LIMIT 1", project_id.hex):
        return []
    return [hook for hook in Webhook.objects.filter(project=project_id) if topic in hook.topics]


def _item(revision: GeneRevision, by: str, reason: str) -> dict[str, Any]:
    names = ("skill_id", "skill_slug", "gene_id", "revision_id", "version", "content_hash")
    return {**{name: getattr(revision, name) for name in names}, "by": by, "reason": reason}


def _slack_text(project: Project, lines: Sequence[str], url: str | None) -> str:
    shown = [f"[{project.name}] {Truncator(' '.join(line.split())).chars(300)}" for line in lines[:MAX_LINES]]
    more = [f"and {len(lines) - MAX_LINES:,} more"] if len(lines) > MAX_LINES else []
    # Slack reads <…> as a link or a mention.
    return html.escape("\n".join([*shown, *more, *([url] if url else [])]), quote=False)
