"""What every action on a gene starts and ends with."""

from typing import Any, cast

from django.utils import timezone

from genes.models import Event, Gene, GeneRevision
from genes.waiting import refresh_waiting
from skills.access import Actor
from skills.bulk import get_row, update_rows
from skills.errors import Conflict, NotFound
from skills.models import Snapshot


def lock_gene(gene_id: str) -> Gene:
    """The gene as it is now, held until the transaction ends. Lock genes before their project, in id order."""
    if not (gene := get_row(Gene, gene_id, lock=True)):
        raise NotFound("gene_id: no such gene.")
    return gene


def load_revision(gene: Gene, revision_id: str, field: str = "revision_id") -> GeneRevision:
    """One of the gene's revisions, with its snapshot. `field` is what the caller named it."""
    revision = get_row(GeneRevision, revision_id)
    require_own(gene, revision, field)
    assert revision
    revision.gene, revision.snapshot = gene, cast(Snapshot, get_row(Snapshot, revision.snapshot_id))
    return revision


def require_open(gene: Gene) -> None:
    if gene.status == Gene.Status.ARCHIVED:
        raise Conflict(f"{gene.skill_slug} is archived. Restore it first.")


def require_own(gene: Gene, revision: GeneRevision | None, field: str = "revision_id") -> None:
    if not revision or revision.gene_id != gene.pk:
        raise NotFound(f"{field}: {gene.skill_slug} has no such revision.")


def update_gene(gene: Gene, **fields: Any) -> None:
    """Write `fields` to a locked gene, then work out again what waits for review."""
    fields["updated_at"] = timezone.now()
    for name, value in fields.items():
        setattr(gene, name, value)
    update_rows([gene], list(fields))
    gene.waiting_revision_id = refresh_waiting([gene.pk])[gene.pk]


def event(kind: str, gene: Gene, actor: Actor, reason: str, **fields: Any) -> Event:
    """A decision, not yet saved. `fields` are Event's `revision`, `previous` and `data`."""
    return Event(
        project_id=gene.project_id, gene=gene, kind=kind, actor=actor.name, at=actor.now(), reason=reason, **fields
    )


def record(kind: str, gene: Gene, actor: Actor, reason: str, **fields: Any) -> Event:
    """Append a decision to the audit log."""
    decision = event(kind, gene, actor, reason, **fields)
    decision.save()
    return decision
