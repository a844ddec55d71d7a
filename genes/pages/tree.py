"""One window of the revision tree, ready for its template."""

from dataclasses import dataclass

from django.db.models import Min
from django.utils.safestring import SafeString, mark_safe

from genes.changes import Summary, summaries
from genes.evidence.badges import Badge, badges
from genes.lanes import LaneRow, lay_out
from genes.lineage import load_parents
from genes.models import Gene, GeneEdge, GeneRevision, Usage
from genes.results import usage_of

WINDOW = 20
LEFT, LANE_WIDTH, NODE_Y, COLOURS = 20, 14, 23, 4
# Rows differ in height, so lines run far down and the row clips them.
FAR = 999


@dataclass(frozen=True)
class Row:
    revision: GeneRevision
    parents: list[int]
    graph: SafeString
    size: Summary
    same_as: int | None
    badges: list[Badge]
    usage: Usage | None


@dataclass(frozen=True)
class Window:
    rows: list[Row]
    top: int
    bottom: int
    newer: int | None
    older: int | None
    width: int


def top_for(gene: Gene, version: int) -> int:
    """The top of the window that holds `version`."""
    return gene.latest_version - (gene.latest_version - version) // WINDOW * WINDOW


def load_window(gene: Gene, top: int) -> Window:
    bottom = max(1, top - WINDOW + 1)
    shown = gene.revisions.filter(version__range=(bottom, top)).order_by("-version")
    revisions = list(shown.select_related("retirement").defer("description", "metadata", "warnings"))
    parents = load_parents(gene, (bottom, top))
    awaited = _awaited(gene, revisions) if top < gene.latest_version else set()
    layout = lay_out(((r.version, parents[r.version]) for r in revisions), sorted(awaited, reverse=True))
    pairs = [(before, r.content_hash) for before, r in zip(_parent_hashes(revisions), revisions, strict=True)]
    sizes, first, marks = summaries(pairs), _first_versions(gene, revisions), badges(revisions)
    usage = usage_of(gene, revisions)
    rows = [
        Row(
            revision=revision,
            parents=list(parents[revision.version]),
            graph=_draw(lanes, _state(gene, revision)),
            size=sizes[pair],
            same_as=version if (version := first[revision.content_hash]) < revision.version else None,
            badges=marks.get(revision.pk, []),
            usage=usage.get(revision.content_hash),
        )
        for revision, lanes, pair in zip(revisions, layout, pairs, strict=True)
    ]
    widest = max(lane for row in layout for lane in (row.lane, *row.arriving, *row.passing, *row.leaving))
    newer = min(gene.latest_version, top + WINDOW) if top < gene.latest_version else None
    return Window(rows, top, bottom, newer, bottom - 1 or None, _x(widest) + 10)


def _awaited(gene: Gene, revisions: list[GeneRevision]) -> set[int]:
    """The versions among these, newest first, that have a child above them."""
    # By gene only afterwards: as a condition, it would make SQLite read all of the gene's revisions.
    children = GeneRevision.objects.filter(parent_revision__in=revisions)
    joins = GeneEdge.objects.filter(parent_revision__in=revisions)
    links = [
        *children.values_list("parent_revision__version", "gene", "version"),
        *joins.values_list("parent_revision__version", "child_revision__gene", "child_revision__version"),
    ]
    return {parent for parent, owner, child in links if owner == gene.pk and child > revisions[0].version}


def _parent_hashes(revisions: list[GeneRevision]) -> list[str | None]:
    found = GeneRevision.objects.filter(pk__in=[revision.parent_revision_id or "" for revision in revisions])
    hashes = dict(found.values_list("pk", "snapshot"))
    return [hashes.get(revision.parent_revision_id or "") for revision in revisions]


def _first_versions(gene: Gene, revisions: list[GeneRevision]) -> dict[str, int]:
    twins = gene.revisions.filter(snapshot__in=[revision.content_hash for revision in revisions])
    return dict(twins.values_list("snapshot").annotate(Min("version")))


def _state(gene: Gene, revision: GeneRevision) -> str:
    return {gene.live_revision_id: "live", gene.waiting_revision_id: "waiting"}.get(revision.pk, "")


def _x(lane: int) -> int:
    return LEFT + lane * LANE_WIDTH


def _draw(row: LaneRow, state: str) -> SafeString:
    x, y = _x(row.lane), NODE_Y
    lines = [(lane, f"M{_x(lane)} 0V{FAR}") for lane in row.passing]
    lines += [(lane, f"M{_x(lane)} 0C{_x(lane)} {y - 6} {x} 8 {x} {y}") for lane in row.arriving]
    lines += [(lane, f"M{x} {y}C{x} {y + 20} {_x(lane)} {y + 10} {_x(lane)} {y + 32}V{FAR}") for lane in row.leaving]
    paths = "".join(f'<path class="lane-{lane % COLOURS}" d="{path}"/>' for lane, path in lines)
    node = (
        f'<circle class="lane-{row.lane % COLOURS} {state}" cx="{x}" cy="{y}" r="{7.5 if state == "live" else 4.5}"/>'
    )
    return mark_safe(f'<svg class="graph" aria-hidden="true">{paths}{node}</svg>')
