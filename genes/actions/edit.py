"""The manual edit: a new revision, which goes live only if the project asks for that and the editor may select."""

from typing import NamedTuple

from django.db import transaction

from genes.actions.add_revision import append
from genes.actions.base import lock_gene, require_open, require_own
from genes.actions.select import require_unchanged, select
from genes.actions.stop_experiment import require_no_experiment
from genes.drafts import Changes, make_draft
from genes.lineage import drops_live
from genes.models import Gene, GeneRevision, Origin
from skills.access import Actor, Role
from skills.errors import Conflict, Invalid, Refused
from skills.models import Project
from skills.text import required

AUTO_SELECT_POLICY = "manual_edit_auto_select"
AUTO_SELECT_REASON = "User edited skill content"


class Saved(NamedTuple):
    revision: GeneRevision
    live: bool = False
    refusal: str = ""  # Why it was not selected, in a project that selects edits.


def selects_edits(project: Project, actor: Actor) -> bool:
    return project.manual_edit_auto_select and actor.has(Role.REVIEWER)


def edit(
    *, gene: Gene, parent: GeneRevision, changes: Changes, reason: str, actor: Actor, expected_selection_id: str | None
) -> Saved:
    """`parent` is the revision that was opened, and `expected_selection_id` the selection that was active then."""
    actor.require(Role.EDITOR, gene.project_id)
    require_own(gene, parent, "parent_revision_id")
    draft = make_draft(changes, slug=gene.skill_slug, base=parent.snapshot)
    if draft.snapshot.pk == parent.content_hash:
        raise Invalid(f"Nothing has changed since v{parent.version}, so no revision was made.")
    if not reason.strip():
        raise Invalid("Give a reason for this change.")
    reason = required(reason)
    with transaction.atomic():
        gene = lock_gene(gene.pk)
        require_open(gene)
        # A save whose answer was lost is sent again, and must not count twice.
        same = parent.children.filter(snapshot=draft.snapshot.pk, author_key=actor.key, mutation_reason=reason)
        revision = same.filter(retirement=None, trial=False).exclude(selections__active=False).first() or append(
            gene, draft, parent=parent, origin=Origin.MANUAL_EDIT, reason=reason, actor=actor
        )
    if revision.pk == gene.live_revision_id:
        return Saved(revision, live=True)
    if not selects_edits(Project.objects.get(pk=gene.project_id), actor):
        return Saved(revision)
    try:
        _select_edit(revision, actor, expected_selection_id)
    except Refused as refusal:
        return Saved(revision, refusal=str(refusal))
    return Saved(revision, live=True)


@transaction.atomic
def _select_edit(revision: GeneRevision, actor: Actor, expected_selection_id: str | None) -> None:
    """Saving shows no confirmation, so it must not do what a confirmation would warn of."""
    gene = lock_gene(revision.gene_id)
    require_unchanged(gene, expected_selection_id)
    require_no_experiment(gene)
    if drops_live(gene, revision):
        raise Conflict("It does not descend from the live revision, whose changes it may drop.")
    select(gene=gene, revision=revision, policy=AUTO_SELECT_POLICY, reason=AUTO_SELECT_REASON, actor=actor)
