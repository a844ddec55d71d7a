from typing import Any

from django.db import transaction

from genes.actions.base import lock_gene, record, require_open, require_own, update_gene
from genes.models import Event, Gene, GeneRevision, GeneSelection, Retirement
from skills.access import Actor, Role
from skills.errors import Conflict, Stale
from skills.live import count_decision, materialise
from skills.text import required

# For a caller that did not look at the active selection. None means "I saw that there was none".
UNCHECKED = "\0unchecked"
EVIDENCE_FIELDS = ("evaluation_id", "dataset_ref", "dataset_version", "metric_name", "score", "passed", "sample_count")


def select(
    *,
    gene: Gene,
    revision: GeneRevision,
    reason: str,
    actor: Actor,
    policy: str = "manual",
    expected_selection_id: str | None = UNCHECKED,
) -> tuple[GeneSelection, bool]:
    """Make `revision` live. Returns the active selection, and whether this call made it."""
    actor.require(Role.REVIEWER, gene.project_id)
    reason = required(reason)
    require_own(gene, revision, "selected_revision_id")
    with transaction.atomic():
        gene = lock_gene(gene.pk)
        require_unchanged(gene, expected_selection_id)
        if gene.live_revision_id == revision.pk and gene.selection:
            return gene.selection, False
        require_selectable(gene, revision)
        return go_live(gene, revision, policy=policy, reason=reason, actor=actor, returns_to=gene.selection_id), True


def require_unchanged(gene: Gene, expected_selection_id: str | None) -> None:
    if expected_selection_id in (UNCHECKED, gene.selection_id):
        return
    if not (current := gene.selection):
        raise Stale(f"expected_selection_id: nothing is selected for {gene.skill_slug}.")
    raise Stale(
        f"The live revision has changed: {current.selected_by} made v{current.selected_revision.version} live "
        f"({current.reason!r}). Compare again, then decide."
    )


def require_selectable(gene: Gene, revision: GeneRevision) -> None:
    require_open(gene)
    if revision.problem:
        raise Conflict(f"v{revision.version} cannot be selected: {revision.problem}")
    if Retirement.objects.filter(pk=revision.pk).exists():
        raise Conflict(f"v{revision.version} is retired. Restore it first.")


def evidence_for(revision: GeneRevision) -> dict[str, Any]:
    return {"evaluations": list(revision.evaluations.order_by("-evaluated_at").values(*EVIDENCE_FIELDS)[:20])}


def go_live(
    gene: Gene, revision: GeneRevision, *, policy: str, reason: str, actor: Actor, returns_to: str | None
) -> GeneSelection:
    """Append the selection of a locked gene and hand its revision to the agents."""
    if gene.selection_id:
        GeneSelection.objects.filter(pk=gene.selection_id).update(active=False)
    selection = GeneSelection.objects.create(
        gene=gene,
        selected_revision=revision,
        project_id=gene.project_id,
        policy=policy,
        reason=reason,
        selected_by=actor.name,
        selector_key=actor.key,
        returns_to_id=returns_to,
        evidence=evidence_for(revision),
    )
    materialise(
        skill_id=gene.skill_id,
        snapshot=revision.snapshot,
        name=revision.name,
        description=revision.description,
        metadata=revision.metadata,
    )
    count_decision(gene.project_id)
    kind = Event.Kind.ROLLBACK if policy == GeneSelection.ROLLBACK else Event.Kind.SELECT
    details = {"selection_id": selection.pk, "policy": policy, "evidence": selection.evidence}
    record(kind, gene, actor, reason, revision=revision, previous_id=gene.live_revision_id, data=details)
    update_gene(gene, selection=selection, live_revision=revision, name=revision.name, description=revision.description)
    return selection
