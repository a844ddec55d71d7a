"""Decisions on the review queue. Each says what the reviewer saw, and is refused if that has changed."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction

from genes.actions.base import lock_gene, record
from genes.actions.retire import set_retired
from genes.actions.select import require_unchanged, select
from genes.actions.stop_experiment import require_no_experiment
from genes.models import Event, Gene, GeneRevision
from skills.access import Actor, Role
from skills.errors import Invalid, NotFound, Refused, Stale
from skills.models import Project
from skills.text import required

SELECT, REJECT = "select", "reject"


class Seen(NamedTuple):
    """A waiting revision, and the selection that it was compared with."""

    revision_id: str
    selection_id: str | None


def decide(*, project: Project, seen: Sequence[Seen], verdict: str, reason: str, actor: Actor) -> list[GeneRevision]:
    """Select or reject waiting revisions: all of them, or none."""
    actor.require(Role.REVIEWER, project.pk)
    reason = required(reason)
    if verdict not in (SELECT, REJECT):
        raise Invalid("verdict: must be select or reject.")
    selections = dict(seen)
    revisions = list(GeneRevision.objects.filter(pk__in=selections, gene__project=project).select_related("snapshot"))
    if not revisions or len(revisions) != len(seen):
        raise NotFound(f"{project.name} has no such revision.")
    with transaction.atomic():
        # Every gene is locked before the first selection takes the project's lock.
        locked = (
            Gene.objects.filter(pk__in=[r.gene_id for r in revisions]).order_by("pk").select_for_update(no_key=True)
        )
        genes = {gene.pk: gene for gene in locked}
        for revision in revisions:
            try:
                if verdict == SELECT and len(revisions) > 1:
                    require_no_experiment(genes[revision.gene_id])
                _decide_one(genes[revision.gene_id], revision, selections[revision.pk], verdict, reason, actor)
            except Refused as refusal:
                if len(revisions) == 1:
                    raise
                raise type(refusal)(f"Nothing was decided, because of {revision.skill_slug}. {refusal}") from refusal
    return revisions


def _decide_one(
    gene: Gene, revision: GeneRevision, selection_id: str | None, verdict: str, reason: str, actor: Actor
) -> None:
    require_unchanged(gene, selection_id)
    if gene.waiting_revision_id != revision.pk:
        raise Stale(f"v{revision.version} no longer waits: {_what_happened(gene, revision)}")
    if verdict == SELECT:
        select(gene=gene, revision=revision, reason=reason, actor=actor, expected_selection_id=selection_id)
    else:
        set_retired(gene=gene, revision=revision, retired=True, reason=reason, actor=actor)


def _what_happened(gene: Gene, revision: GeneRevision) -> str:
    if gene.status == Gene.Status.ARCHIVED:
        return "the skill was archived."
    last = gene.events.filter(revision=revision).order_by("id").last()
    if last and last.kind == Event.Kind.RETIRE:
        return f"{last.actor} rejected it ({last.reason!r})."
    if gene.waiting_revision:
        return f"v{gene.waiting_revision.version} has taken its place. Compare again, then decide."
    return "a newer revision has replaced it."


def acknowledge(*, gene: Gene, commit: str, reason: str, actor: Actor) -> None:
    """Take a skill that git has lost or broken off the queue, until git changes it again. Agents notice nothing."""
    actor.require(Role.REVIEWER, gene.project_id)
    reason = required(reason)
    with transaction.atomic():
        gene = lock_gene(gene.pk)
        skill = gene.skill
        if skill.commit_sha != commit or not (skill.removed_upstream or skill.problem):
            raise Stale(f"{gene.skill_slug} has changed in git since you looked. Look again, then decide.")
        record(Event.Kind.ACKNOWLEDGE, gene, actor, reason, data={"commit": commit, "removed": skill.removed_upstream})
