"""The links between a skill and its forks, and who may see their other end."""

from collections.abc import Callable
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from genes.lineage import load_history, merge_target
from genes.models import Gene, GeneEdge, GeneRevision

# A forked skill's `source`. It names nothing, since the fork's readers may not know the parent's project.
SOURCE = "fork"

MaySee = Callable[[UUID], bool]


class Update(NamedTuple):
    """The parent's live revision, and the revision of the fork that lacks it."""

    ours: GeneRevision
    theirs: GeneRevision


class Relatives(NamedTuple):
    """Holds nothing of a project that the reader may not see, beyond that a link exists."""

    is_fork: bool
    forked_from: GeneRevision | None
    forks: list[GeneEdge]
    hidden_forks: int


def _fork_edges() -> QuerySet[GeneEdge]:
    return GeneEdge.objects.filter(edge_type=GeneEdge.Type.FORK)


def forked_from(gene: Gene, may_see: MaySee) -> GeneRevision | None:
    if gene.skill.source != SOURCE:
        return None
    edges = _fork_edges().select_related("parent_revision__gene__project", "parent_revision__gene__live_revision")
    edge = edges.filter(child_revision__gene=gene, child_revision__version=1).first()
    return edge.parent_revision if edge and may_see(edge.parent_revision.gene.project_id) else None


def relatives(gene: Gene, may_see: MaySee) -> Relatives:
    edges = _fork_edges().filter(parent_revision__gene=gene).order_by("-pk")
    forks = list(edges.select_related("parent_revision", "child_revision__gene__project"))
    shown = [edge for edge in forks if may_see(edge.child_revision.gene.project_id)]
    return Relatives(gene.skill.source == SOURCE, forked_from(gene, may_see), shown, len(forks) - len(shown))


def pending_update(gene: Gene, may_see: MaySee) -> Update | None:
    start = forked_from(gene, may_see)
    theirs = start.gene.live_revision if start else None
    if not start or not theirs or gene.status == Gene.Status.ARCHIVED or not (ours := merge_target(gene)):
        return None
    theirs.gene, history = start.gene, load_history(gene)
    base = history.base(ours, theirs)
    if isinstance(base, str) and history.hashes[base] == theirs.content_hash:
        return None
    if history.contains(ours, theirs):
        # Going back is news only if the parent did so afterwards. A fork may start from a revision that is not live.
        taker = GeneRevision.objects.get(pk=history.last_taker(ours))
        if not start.gene.selection or start.gene.selection.selected_at < taker.created_at:
            return None
    return Update(ours, theirs)
