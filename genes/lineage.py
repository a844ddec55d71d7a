"""Who descends from whom within a gene."""

from collections.abc import Mapping, Sequence

from genes.models import Gene, GeneEdge, GeneRevision

Parents = Mapping[int, Sequence[int]]


def load_parents(gene: Gene) -> dict[int, list[int]]:
    """Each version's parents in this gene, the first parent first."""
    rows = list(gene.revisions.values_list("pk", "version", "parent_revision"))
    versions = {pk: version for pk, version, _ in rows}
    parents = {version: [versions[parent]] if parent else [] for _, version, parent in rows}
    edges = GeneEdge.objects.filter(child_revision__gene=gene).values_list("child_revision", "parent_revision")
    for child, parent in edges:
        if child in versions and parent in versions:
            parents[versions[child]].append(versions[parent])
    return parents


def ancestors(parents: Parents, version: int) -> set[int]:
    """`version` and all that it descends from."""
    found, pending = {version}, [version]
    while pending:
        new = set(parents[pending.pop()]) - found
        found |= new
        pending += new
    return found


def drops_live(gene: Gene, candidate: GeneRevision, parents: Parents) -> bool:
    """Whether the candidate branched off without the live content. Going back to an ancestor is not that."""
    live = gene.live_revision
    if not live or candidate.version in ancestors(parents, live.version):
        return False
    # A hotfix that came back through git counts, although it is another revision.
    same_as_live = gene.revisions.filter(snapshot=live.snapshot_id).values_list("version", flat=True)
    return ancestors(parents, candidate.version).isdisjoint(same_as_live)
