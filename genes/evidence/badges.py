from collections.abc import Iterator, Sequence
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
    """Each revision's latest result in a few characters, and what the policy and the gate say, by revision id."""
    found = Gene.objects.filter(pk__in={revision.gene_id for revision in revisions})
    genes = list(found.only("updated_at", "live_revision", "waiting_revision"))
    ledgers, waiting = ledgers_of(genes), {gene.waiting_revision_id for gene in genes}
    marks = {}
    for revision in revisions:
        ledger, pk = ledgers[revision.gene_id], revision.pk
        marks[pk] = [*_result(ledger, pk), *_advice(ledger, pk, waits=pk in waiting)]
    return marks


def _result(ledger: Ledger, revision_id: str) -> Iterator[Badge]:
    suite = ledger.suite_for(revision_id)
    if not suite or not (standing := ledger.table(suite).get(revision_id)):
        return
    result = standing.failed or standing.latest.get(suite.metric_name) or next(iter(standing.latest.values()))
    word, tone = MARKS[result.passed]
    title = f"{result.metric.label} on {suite}"
    if ledger.suite and suite != ledger.suite:
        yield Badge(f"{word} on another suite", f"{title}: {result.shown}", "")
    else:
        yield Badge(f"{word} {result.shown}", title, tone)


def _advice(ledger: Ledger, revision_id: str, *, waits: bool) -> Iterator[Badge]:
    standing, advice = ledger.table(ledger.suite).get(revision_id), ledger.recommend()
    if waits and ledger.rules.gated and not (standing and standing.passed):
        yield Badge("held by the gate", "Selecting it needs a passing evaluation on the deciding suite.", "warn")
    if advice.pick and advice.pick.revision_id != ledger.live_id:
        if advice.pick.revision_id == revision_id:
            yield Badge("recommended", advice.summary, "accent")
        elif waits:
            yield Badge(f"v{advice.pick.version} is recommended", advice.summary, "")
