"""Join two revisions in a new one, which waits for review."""

from collections.abc import Mapping
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from genes.actions.add_revision import append
from genes.actions.base import lock_gene, require_open, require_own
from genes.drafts import make_draft
from genes.forks import MaySee, forked_from
from genes.lineage import load_history
from genes.merge import conflicts
from genes.merge.ancestry import Base, revisions_in
from genes.merge.folders import Merge, base_folder, merge_folders
from genes.merge.naming import renamed
from genes.models import Gene, GeneEdge, GeneRevision, Origin
from skills.access import Actor, Role
from skills.errors import Conflict, Invalid
from skills.folders import Folder, is_main
from skills.frontmatter import read_manifest
from skills.store import read_entries, read_main
from skills.text import required

MOST_NAMED = 10


class Unresolved(Conflict):
    def __init__(self, left: Mapping[str, conflicts.Conflict]) -> None:
        self.left = left
        named = "; ".join(str(conflict) for conflict in list(left.values())[:MOST_NAMED])
        more = f"; and {len(left) - MOST_NAMED:,} more" if len(left) > MOST_NAMED else ""
        super().__init__(f"The merge has conflicts. {named}{more}.")


class Plan(NamedTuple):
    """A merge before it is saved. Revisions never change, so the same two always give the same plan."""

    gene: Gene
    ours: GeneRevision
    theirs: GeneRevision
    base: Base
    merge: Merge
    paths: set[str]  # Those of ours that took part.

    @property
    def conflicts(self) -> dict[str, conflicts.Conflict]:
        return {str(number): conflict for number, conflict in enumerate(self.merge.conflicts, 1)}

    @property
    def default_reason(self) -> str:
        # It must not name the parent of a fork, which not every reader may know of.
        theirs = f"v{self.theirs.version}" if self.theirs.gene_id == self.gene.pk else "the parent skill's changes"
        return f"Merge {theirs} into v{self.ours.version}"


def plan_merge(gene: Gene, ours: GeneRevision, theirs: GeneRevision, may_see: MaySee = lambda _: False) -> Plan:
    """`theirs` is another of the gene's revisions, or one of the skill that it was forked from."""
    require_own(gene, ours, "revision_ids")
    if theirs.gene_id != gene.pk:
        start = forked_from(gene, may_see)
        require_own(start.gene if start and start.gene_id == theirs.gene_id else gene, theirs, "revision_ids")
    if ours == theirs:
        raise Invalid("revision_ids: name two different revisions.")
    base = load_history(gene).base(ours, theirs)
    for one, other in ((ours, theirs), (theirs, ours)):
        if one.problem:
            raise Conflict(f"{one} cannot be merged: {one.problem}")
        if base == other.pk:
            raise Conflict(f"{one} already descends from {other}, so there is nothing to merge.")
    folders = _read_folders(ours, {ours.pk, theirs.pk, *revisions_in(base)})
    merged = merge_folders(base_folder(base, folders), folders[ours.pk], folders[theirs.pk])
    return Plan(gene, ours, theirs, base, merged, set(folders[ours.pk]))


def _read_folders(ours: GeneRevision, ids: set[str]) -> dict[str, Folder]:
    """Each revision's files, less those that all of them share. A fork's ancestors take the fork's name."""
    revisions = list(GeneRevision.objects.filter(pk__in=ids).select_related("snapshot"))
    shared = set.intersection(*(set(revision.snapshot.entries) for revision in revisions))
    name = read_manifest(read_main(ours.snapshot), ours.skill_slug).name
    folders = {}
    for revision in revisions:
        folder = read_entries([e for e in revision.snapshot.entries if e not in shared or is_main(e.path)])
        folders[revision.pk] = folder if revision.gene_id == ours.gene_id else renamed(folder, name)
    return folders


def merge(
    *, plan: Plan, reason: str, actor: Actor, answers: Mapping[str, conflicts.Answer] | None = None
) -> tuple[GeneRevision, bool]:
    """Save the plan, with an answer to each conflict. Returns the revision, and whether this call made it."""
    actor.require(Role.EDITOR, plan.gene.project_id)
    reason = required(reason, "mutation_reason")
    folder = _settled(plan, answers or {})
    changes = {**dict.fromkeys(plan.paths), **folder}
    draft = make_draft(changes, slug=plan.gene.skill_slug, base=plan.ours.snapshot)
    with transaction.atomic():
        gene = lock_gene(plan.gene.pk)
        require_open(gene)
        if same := earlier_merges(plan).filter(snapshot=draft.snapshot.pk).first():
            return same, False
        joins = [(plan.theirs, GeneEdge.Type.MERGE)]
        return append(gene, draft, parent=plan.ours, origin=Origin.MERGE, reason=reason, actor=actor, joins=joins), True


def earlier_merges(plan: Plan) -> QuerySet[GeneRevision]:
    """Merges of the same two revisions that were not rejected, newest first."""
    pair = [plan.ours.pk, plan.theirs.pk]
    merges = plan.gene.revisions.filter(origin=Origin.MERGE, retirement=None).order_by("-version")
    return merges.filter(parent_revision__in=pair, parent_edges__parent_revision__in=pair)


def _settled(plan: Plan, answers: Mapping[str, conflicts.Answer]) -> Folder:
    asked = plan.conflicts
    if unknown := answers.keys() - asked.keys():
        raise Invalid(f"resolutions: the merge has no conflict {min(unknown)!r}.")
    if left := {key: conflict for key, conflict in asked.items() if key not in answers}:
        raise Unresolved(left)
    settled = {conflict: conflict.settle(answers[key]) for key, conflict in asked.items()}
    return plan.merge.folder(settled.__getitem__)
