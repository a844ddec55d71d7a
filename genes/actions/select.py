from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import transaction

from genes.actions.base import event, lock_gene, require_open, require_own
from genes.actions.stop_experiment import end_any_experiment
from genes.evidence.gate import gate_refusal
from genes.evidence.grounds import evidence_for
from genes.models import Event, Gene, GeneRevision, GeneSelection, Retirement
from genes.waiting import refresh_waiting
from genes.webhooks.announce import announce_decisions
from skills.access import Actor, Role
from skills.bulk import get_row, insert_rows, update_rows
from skills.errors import Conflict, Invalid, Stale
from skills.live import Live, count_decision, materialise
from skills.sql import marks, run_sql
from skills.store import check_whole
from skills.text import required

# For a caller that did not look at the active selection. None means "I saw that there was none".
UNCHECKED = "\0unchecked"
RESERVED_POLICIES = (GeneSelection.ROLLBACK, "migration")


def select(
    *,
    gene: Gene,
    revision: GeneRevision,
    reason: str,
    actor: Actor,
    policy: str = "manual",
    expected_selection_id: str | None = UNCHECKED,
    override_gate: bool = False,
    grounds: dict[str, Any] | None = None,
) -> tuple[GeneSelection, bool]:
    """Make `revision` live. Returns the active selection, and whether this call made it.

    `grounds` are kept with the selection's evidence.
    """
    actor.require(Role.OWNER if override_gate else Role.REVIEWER, gene.project_id)
    reason = required(reason)
    if policy in RESERVED_POLICIES:
        raise Invalid(f"policy: a selection cannot call itself a {policy}.")
    require_own(gene, revision, "selected_revision_id")
    with transaction.atomic():
        gene = lock_gene(gene.pk)
        require_unchanged(gene, expected_selection_id)
        if gene.live_revision_id == revision.pk and gene.selection:
            return gene.selection, False
        if overridden := require_selectable(gene, revision, override_gate=override_gate):
            grounds = {**(grounds or {}), "gate_overridden": overridden}
        choice = Choice(gene, revision, gene.selection_id, grounds)
        return go_live_all([choice], policy=policy, reason=reason, actor=actor)[0], True


def require_unchanged(gene: Gene, expected_selection_id: str | None) -> None:
    if expected_selection_id in (UNCHECKED, gene.selection_id):
        return
    if not (current := gene.selection):
        raise Stale(f"expected_selection_id: nothing is selected for {gene.skill_slug}.")
    raise Stale(
        f"The live revision has changed: {current.selected_by} made v{current.selected_revision.version} live "
        f"({current.reason!r}). Compare again, then decide."
    )


def require_selectable(gene: Gene, revision: GeneRevision, *, override_gate: bool = False) -> str:
    """Returns the gate's objection, if that was overridden."""
    require_open(gene)
    if revision.problem:
        raise Conflict(f"v{revision.version} cannot be selected: {revision.problem}")
    if get_row(Retirement, revision.pk):
        check_whole(revision.snapshot)
        raise Conflict(f"v{revision.version} is retired. Restore it first.")
    if (objection := gate_refusal(gene, revision)) and not override_gate:
        raise Conflict(f"{objection} An owner can override this when selecting it.")
    return objection


class Choice(NamedTuple):
    gene: Gene
    revision: GeneRevision
    returns_to: str | None = None
    grounds: dict[str, Any] | None = None


def go_live_all(choices: Sequence[Choice], *, policy: str, reason: str, actor: Actor) -> list[GeneSelection]:
    """Append a selection to each of one project's locked genes, and hand their revisions to the agents."""
    genes = [choice.gene for choice in choices]
    for gene, revision, *_ in choices:
        end_any_experiment(gene, f"v{revision.version} went live", actor)
    if replaced := [gene.selection_id for gene in genes if gene.selection_id]:
        run_sql(f"UPDATE genes_geneselection SET active = FALSE WHERE selection_id IN ({marks(replaced)})", *replaced)
    evidence = evidence_for([choice.revision for choice in choices])
    kind = Event.Kind.ROLLBACK if policy == GeneSelection.ROLLBACK else Event.Kind.SELECT
    selections, events = [], []
    for gene, revision, returns_to, grounds in choices:
        selection = GeneSelection(
            gene=gene,
            selected_revision=revision,
            project_id=gene.project_id,
            policy=policy,
            reason=reason,
            selected_by=actor.name,
            selector_key=actor.key,
            selected_at=actor.now(),
            returns_to_id=returns_to,
            evidence=evidence[revision.pk] | (grounds or {}),
        )
        selections.append(selection)
        details = {"selection_id": selection.pk, "policy": policy, "evidence": selection.evidence}
        events.append(
            event(kind, gene, actor, reason, revision=revision, previous_id=gene.live_revision_id, data=details)
        )
        gene.selection, gene.live_revision, gene.updated_at = selection, revision, selection.selected_at
        gene.name, gene.description = revision.name, revision.description
    insert_rows(selections)
    materialise([Live(g.skill_id, r.snapshot, r.name, r.description, r.metadata) for g, r, *_ in choices])
    count_decision(genes[0].project_id)
    insert_rows(events)
    announce_decisions(events)
    update_rows(genes, ("selection", "live_revision", "name", "description", "updated_at"))
    waiting = refresh_waiting([gene.pk for gene in genes])
    for gene in genes:
        gene.waiting_revision_id = waiting[gene.pk]
    return selections
