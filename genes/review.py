"""What the review queue lists."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.fields.json import KT

from genes.changes import Hashes, risks_by_pair, summaries
from genes.diff.comparison import Summary
from genes.evidence.badges import Badge, badges
from genes.lineage import drops_live
from genes.models import Event, Gene, GeneRevision, Origin
from genes.models.order import Alphabetical
from genes.risks.flags import Flag
from skills.models import Project
from skills.models.skill import UNUSUAL


@dataclass
class Item:
    gene: Gene
    old: GeneRevision | None
    new: GeneRevision
    size: Summary
    badges: list[Badge]
    flags: list[Flag] | None = None  # One for each rule; None until they are loaded.

    @property
    def commit(self) -> str:
        return self.new.commit_sha if self.new.origin == Origin.GIT_SYNC else ""

    @property
    def drops_live(self) -> bool:
        return drops_live(self.gene, self.new)


def losing_live(genes: QuerySet[Gene]) -> list[Gene]:
    """Among genes whose waiting revision is git's, those that selecting it may cost a hotfix."""
    edited = genes.filter(live_revision__isnull=False).exclude(live_revision__origin=Origin.GIT_SYNC)
    rows = edited.select_related("live_revision", "waiting_revision")
    return [gene for gene in rows if gene.waiting_revision and drops_live(gene, gene.waiting_revision)]


def waiting(project: Project) -> QuerySet[Gene]:
    """Newest first, with a commit's skills together."""
    genes = project.genes.filter(waiting_revision__isnull=False)
    return genes.order_by("-waiting_since", "waiting_commit", Alphabetical("skill_slug"), "skill_slug")


def from_commit(genes: QuerySet[Gene], sha: str) -> QuerySet[Gene]:
    return genes.filter(waiting_commit=sha)


def load_items(gene_ids: Sequence[str]) -> list[Item]:
    rows = Gene.objects.select_related("skill", "live_revision", "waiting_revision").defer("skill__content")
    genes = rows.in_bulk(gene_ids)
    pairs = [(gene, new) for gene in (genes[pk] for pk in gene_ids) if (new := gene.waiting_revision)]
    sizes = summaries(_hashes(gene.live_revision, new) for gene, new in pairs)
    marks = badges([new for _, new in pairs])
    return [
        Item(gene, gene.live_revision, new, sizes[_hashes(gene.live_revision, new)], marks.get(new.pk, []))
        for gene, new in pairs
    ]


def load_flags(items: Sequence[Item]) -> None:
    found = risks_by_pair(_hashes(item.old, item.new) for item in items)
    for item in items:
        item.flags = _one_of_each(found[_hashes(item.old, item.new)])


def by_rule(items: Sequence[Item]) -> list[tuple[Flag, list[Item]]]:
    """Each rule that fired, with the items on which it did."""
    flags = _one_of_each([flag for item in items for flag in item.flags or []])
    return [
        (flag, [item for item in items if any(own.rule == flag.rule for own in item.flags or [])]) for flag in flags
    ]


def _one_of_each(flags: Sequence[Flag]) -> list[Flag]:
    """The first flag of each rule, serious ones first."""
    firsts = {flag.rule: flag for flag in reversed(flags)}
    return sorted(firsts.values(), key=lambda flag: (not flag.serious, flag.label))


def _hashes(old: GeneRevision | None, new: GeneRevision) -> Hashes:
    return old.content_hash if old else None, new.content_hash


def troubled(project: Project) -> QuerySet[Gene]:
    """Skills that git has lost or broken, until someone deals with them.

    A broken revision that waits is listed among the waiting, and rejecting it deals with it.
    """
    acknowledged = Event.objects.annotate(commit=KT("data__commit")).filter(
        gene=OuterRef("pk"), kind=Event.Kind.ACKNOWLEDGE, commit=OuterRef("skill__commit_sha")
    )
    removed = Q(~Exists(acknowledged.filter(data__removed=True)), skill__removed_upstream=True)
    unlisted = Q(waiting_revision=None) | ~Q(waiting_revision=F("git_revision"))
    broken = Q(~Q(skill__problem=""), unlisted, ~Exists(acknowledged), git_revision__retirement=None)
    suspects = project.skills.filter(UNUSUAL, enabled=True, archived=False)
    genes = Gene.objects.filter(removed | broken, skill__in=suspects)
    return genes.select_related("skill", "live_revision").defer("skill__content").order_by("skill_slug")
