"""Ledgers for showing, kept in this process until their gene changes. Decisions never use them."""

from collections.abc import Sequence
from functools import lru_cache

from genes.evidence.ledger import Ledger, load_entries, load_results
from genes.evidence.rules import rules_and_counts
from genes.evidence.standings import Result
from genes.models import Gene


@lru_cache(maxsize=128)
def _slot(gene_id: str) -> list[tuple[object, Ledger]]:
    """Empty, or what the gene looked like and its ledger then. Django's cache would unpickle it for every page."""
    return []


def ledger_of(gene: Gene) -> Ledger:
    return ledgers_of([gene])[gene.pk]


def ledgers_of(genes: Sequence[Gene]) -> dict[str, Ledger]:
    """One query if nothing has changed, and at most four, however many genes there are."""
    states = rules_and_counts([gene.pk for gene in genes])
    # A new revision, a selection and a retirement all move `updated_at`.
    looks = {gene.pk: (gene.updated_at, gene.live_revision_id, states[gene.pk]) for gene in genes}
    ledgers = {pk: ledger for pk in looks for look, ledger in _slot(pk) if look == looks[pk]}
    evaluated = [pk for pk in looks if pk not in ledgers and states[pk].results]
    results, entries = (load_results("gene_id", evaluated), load_entries(evaluated)) if evaluated else ([], {})
    by_gene: dict[str, list[Result]] = {pk: [] for pk in looks}
    for result in results:
        by_gene[result.gene_id].append(result)
    for gene in genes:
        if (pk := gene.pk) not in ledgers:
            ledgers[pk] = Ledger(states[pk].rules, entries.get(pk, []), by_gene[pk], gene.live_revision_id)
            _slot(pk)[:] = [(looks[pk], ledgers[pk])]
    return ledgers
