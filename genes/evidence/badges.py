from collections.abc import Sequence
from typing import NamedTuple

from genes.evidence.cache import ledgers_of
from genes.evidence.ledger import Ledger
from genes.models import Gene, GeneRevision

MARKS = {True: ("passed", "ok"), False: ("failed", "bad"), None: ("scored", "")}


class Badge(NamedTuple):
    label: str
    title: str
    tone: str


def badges(revisions: Sequence[GeneRevision]) -> dict[str, list[Badge]]:
    """Each revision's latest result in a few characters, and whether it is recommended, by revision id."""
    genes = Gene.objects.filter(pk__in={revision.gene_id for revision in revisions})
    ledgers = ledgers_of(list(genes.only("updated_at", "live_revision")))
    return {revision.pk: found for revision in revisions if (found := _badges(ledgers[revision.gene_id], revision.pk))}


def _badges(ledger: Ledger, revision_id: str) -> list[Badge]:
    suite = ledger.suite_for(revision_id)
    if not suite or not (standing := ledger.table(suite).get(revision_id)):
        return []
    result = standing.failed or standing.latest.get(suite.metric_name) or next(iter(standing.latest.values()))
    word, tone = MARKS[result.passed]
    title = f"{result.metric.label} on {suite}"
    if ledger.suite and suite != ledger.suite:
        return [Badge(f"{word} on another suite", f"{title}: {result.shown}", "")]
    found = [Badge(f"{word} {result.shown}", title, tone)]
    advice = ledger.recommend()
    if advice.pick and advice.pick.revision_id == revision_id != ledger.live_id:
        found.append(Badge("recommended", advice.summary, "accent"))
    return found
