"""Who descends from whom: within a gene, and through forks."""

from collections import defaultdict
from typing import NamedTuple

from genes.merge.ancestry import Base, ancestors, find_base, nearest_common
from genes.models import Gene, GeneEdge, GeneRevision, Origin


def load_parents(gene: Gene, between: tuple[int, int] | None = None) -> dict[int, list[int]]:
    """Each version's parents in this gene, the first parent first. `between` limits it to a range of versions."""
    revisions = gene.revisions.filter(version__range=between) if between else gene.revisions.all()
    rows = revisions.values_list("version", "parent_revision__version")
    parents = {version: [parent] if parent else [] for version, parent in rows}
    edges = GeneEdge.objects.filter(child_revision__in=revisions).order_by("pk")
    for child, parent, parent_gene in edges.values_list(
        "child_revision__version", "parent_revision__version", "parent_revision__gene"
    ):
        if child in parents and parent_gene == gene.pk:
            parents[child].append(parent)
    return parents


def in_one_line(gene: Gene, one: GeneRevision, other: GeneRevision) -> bool:
    """Whether either descends from the other, for which only the versions between them matter."""
    older, newer = sorted((one, other), key=lambda revision: revision.version)
    # Git's own revisions form one line.
    if older.pk in (newer.pk, newer.parent_revision_id) or older.origin == newer.origin == Origin.GIT_SYNC:
        return True
    between = defaultdict(list, load_parents(gene, (older.version, newer.version)))
    return older.version in ancestors(between, newer.version)


def drops_live(gene: Gene, candidate: GeneRevision) -> bool:
    """Whether the candidate branched off without the live content. Going back to an ancestor is not that."""
    live = gene.live_revision
    if not live or in_one_line(gene, live, candidate):
        return False
    parents = load_parents(gene)
    behind_live = ancestors(parents, live.version)
    same_as_live = set(gene.revisions.filter(snapshot=live.snapshot_id).values_list("version", flat=True))
    # A hotfix that came back through git counts, although it is another revision. What the hotfix reverted to does not.
    since_parting = ancestors(parents, candidate.version) - behind_live
    return same_as_live.isdisjoint(since_parting | nearest_common(parents, [live.version], [candidate.version]))


def brought_along(gene: Gene, candidate: GeneRevision) -> list[int]:
    """The versions, newest first, that lead to the candidate and are not part of what is live."""
    live = gene.live_revision
    if not live or (candidate.parent_revision_id == live.pk and candidate.origin != Origin.MERGE):
        return []
    parents = load_parents(gene)
    return sorted(ancestors(parents, *parents[candidate.version]) - ancestors(parents, live.version), reverse=True)


class History(NamedTuple):
    """By revision id: a gene's revisions, and those of the genes that it was forked from."""

    parents: dict[str, list[str]]
    hashes: dict[str, str]
    # A fork's revisions that took one of the parent's, and which, oldest first.
    taken: dict[str, str]

    def contains(self, revision: GeneRevision, other: GeneRevision) -> bool:
        return other.pk in ancestors(self.parents, revision.pk)

    def last_taker(self, ours: GeneRevision) -> str:
        """Where the line that leads to this revision of a fork last took one of the parent's."""
        line = ancestors(self.parents, ours.pk)
        # A revision with no parent, such as an evolver's rewrite, is taken to follow the fork's first.
        return next((taker for taker in reversed(self.taken) if taker in line), next(iter(self.taken)))

    def base(self, ours: GeneRevision, theirs: GeneRevision) -> Base:
        if ours.gene_id != theirs.gene_id:
            # A parent can roll back. A fork follows it there, and on from there, from the revision that it took last.
            last = self.taken[self.last_taker(ours)]
            nearest = nearest_common(self.parents, [ours.pk], [theirs.pk])
            if theirs.pk in nearest or last in ancestors(self.parents, *nearest) - nearest:
                return last
        return find_base(self.parents, [ours.pk], [theirs.pk])


def load_history(gene: Gene) -> History:
    history, pending, seen = History({}, {}, {}), {gene.pk}, set()
    while pending:
        seen.add(gene_id := pending.pop())
        pending |= _add_gene(history, gene_id) - seen
    return history


def _add_gene(history: History, gene_id: str) -> set[str]:
    """Returns the genes that its edges come from."""
    # Edges first: a revision that is added meanwhile is then at worst without its edge, and is nobody's ancestor.
    joins = GeneEdge.objects.filter(child_revision__gene=gene_id).order_by("child_revision__version")
    edges = list(joins.values_list("child_revision", "parent_revision", "parent_revision__gene"))
    revisions = GeneRevision.objects.filter(gene=gene_id).order_by("version")
    rows = list(revisions.values_list("pk", "parent_revision", "snapshot", "origin"))
    for pk, parent, content_hash, _ in rows:
        history.parents[pk], history.hashes[pk] = [parent] if parent else [], content_hash
    for child, parent, _ in edges:
        history.parents[child].append(parent)
    if not history.taken:
        history.taken.update((child, parent) for child, parent, parent_gene in edges if parent_gene != gene_id)

    # A commit that brings an edit back descends from that edit. One that only reverts git's own history does not.
    edits: dict[str, list[str]] = defaultdict(list)
    committed = set()
    for pk, parent, content_hash, origin in rows:
        if origin != Origin.GIT_SYNC:
            edits[content_hash].append(pk)
            continue
        twins = edits.get(content_hash, [])
        history.parents[pk] += [t for t in twins if content_hash not in committed or parent in history.parents[t]]
        committed.add(content_hash)
    return {parent_gene for _, _, parent_gene in edges}


def merge_target(gene: Gene) -> GeneRevision | None:
    """What to merge into: the live revision or, so that nothing is resolved twice, an undecided merge on top of it."""
    usable = gene.revisions.filter(trial=False, problem="", retirement=None).order_by("-version")
    if not (target := gene.live_revision):
        return usable.first()
    undecided = usable.filter(origin=Origin.MERGE, selections=None, version__gt=target.version)
    for merge in undecided.reverse().prefetch_related("parent_edges"):
        if target.pk in (merge.parent_revision_id, *(edge.parent_revision_id for edge in merge.parent_edges.all())):
            target = merge
    return target
