from django.db import transaction

from genes.actions.base import lock_gene, require_open
from genes.actions.select import Choice, go_live_all, require_unchanged
from genes.models import Gene, GeneSelection
from skills.access import Actor, Role
from skills.errors import Conflict, Stale
from skills.text import required


def rollback_target(gene: Gene) -> GeneSelection | None:
    """The next selection down the stack whose revision is neither retired nor live."""
    stack = GeneSelection.objects.select_related("selected_revision__retirement")
    below = gene.selection.returns_to_id if gene.selection else None
    while below:
        selection = stack.get(pk=below)
        revision = selection.selected_revision
        if revision.pk != gene.live_revision_id and not hasattr(revision, "retirement"):
            return selection
        below = selection.returns_to_id
    return None


def rollback(
    *, gene: Gene, reason: str, actor: Actor, expected_selection_id: str | None, expected_target_id: str | None = None
) -> GeneSelection:
    """Go back one selection. `expected_target_id` is the revision that a confirmation page showed."""
    actor.require(Role.REVIEWER, gene.project_id)
    reason = required(reason)
    with transaction.atomic():
        gene = lock_gene(gene.pk)
        require_unchanged(gene, expected_selection_id)
        require_open(gene)
        if not (target := rollback_target(gene)):
            raise Conflict(f"{gene.skill_slug} has no earlier selection to roll back to.")
        revision = target.selected_revision
        if expected_target_id not in (None, revision.pk):
            raise Stale(f"A rollback now leads to v{revision.version}. Compare again, then decide.")
        choice = Choice(gene, revision, target.returns_to_id)
        return go_live_all([choice], policy=GeneSelection.ROLLBACK, reason=reason, actor=actor)[0]
