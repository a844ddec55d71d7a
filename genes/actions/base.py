"""What every action on a gene starts and ends with."""

from typing import Any

from django.utils import timezone

from genes.models import Event, Gene, GeneRevision
from genes.waiting import refresh_waiting
from skills.access import Actor
from skills.errors import Conflict, NotFound


def lock_gene(gene_id: str) -> Gene:
    """The gene as it is now, held until the transaction ends. Lock genes before their project, in id order."""
    return Gene.objects.select_for_update(no_key=True).get(pk=gene_id)


def require_open(gene: Gene) -> None:
    if gene.status == Gene.Status.ARCHIVED:
        raise Conflict(f"{gene.skill_slug} is archived. Restore it first.")


def require_own(gene: Gene, revision: GeneRevision, field: str = "revision_id") -> None:
    if revision.gene_id != gene.pk:
        raise NotFound(f"{field}: {gene.skill_slug} has no such revision.")


def update_gene(gene: Gene, **fields: Any) -> None:
    """Write `fields` to a locked gene, then work out again what waits for review."""
    fields["updated_at"] = timezone.now()
    Gene.objects.filter(pk=gene.pk).update(**fields)
    for name, value in fields.items():
        setattr(gene, name, value)
    gene.waiting_revision_id = refresh_waiting([gene.pk])[gene.pk]


def event(kind: str, gene: Gene, actor: Actor, reason: str, **fields: Any) -> Event:
    """A decision, not yet saved. `fields` are Event's `revision`, `previous` and `data`."""
    return Event(project_id=gene.project_id, gene=gene, kind=kind, actor=actor.name, reason=reason, **fields)


def record(kind: str, gene: Gene, actor: Actor, reason: str, **fields: Any) -> Event:
    """Append a decision to the audit log."""
    decision = event(kind, gene, actor, reason, **fields)
    decision.save()
    return decision
