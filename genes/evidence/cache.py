"""Ledgers for showing, kept in this process so that a request reads only what is new. Decisions never use them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from genes.evidence.ledger import Ledger, load_continued, load_entries, load_results
from genes.evidence.rules import State, rules_and_counts
from genes.evidence.standings import Entry, Tally
from genes.models import Gene


@dataclass
class Slot:
    kept: tuple[object, Ledger] | None = None  # What the gene looked like, and its ledger then.


@lru_cache(maxsize=128)
def _slot(gene_id: str, trusted: frozenset[str], withdrawals: int) -> Slot:
    """Results in one slot are only ever added. Django's cache would unpickle all of them for every page."""
    return Slot()


def ledger_of(gene: Gene) -> Ledger:
    return ledgers_of([gene])[gene.pk]


def ledgers_of(genes: Sequence[Gene]) -> dict[str, Ledger]:
    """One query if nothing has changed, and at most five, however many genes there are."""
    states = rules_and_counts([gene.pk for gene in genes])
    slots = {pk: _slot(pk, state.rules.trusted, state.withdrawals) for pk, state in states.items()}
    kept = {pk: slot.kept for pk, slot in slots.items() if slot.kept}
    # A new revision, a selection and a retirement all move `updated_at`.
    looks = {gene.pk: (gene.updated_at, gene.live_revision_id, states[gene.pk]) for gene in genes}
    ledgers = {pk: ledger for pk, (look, ledger) in kept.items() if look == looks[pk]}
    changed = [gene for gene in genes if gene.pk not in ledgers]
    evaluated = {gene.pk: states[gene.pk] for gene in changed if states[gene.pk].results}
    entries = load_entries(list(evaluated)) if evaluated else {}
    tallies = _tallies(evaluated, entries, {pk: ledger.tally for pk, (_, ledger) in kept.items() if pk in evaluated})
    for gene in changed:
        rules = states[gene.pk].rules
        tally = tallies.get(gene.pk) or Tally([], rules)
        ledgers[gene.pk] = Ledger(rules, entries.get(gene.pk, []), tally, gene.live_revision_id)
        slots[gene.pk].kept = looks[gene.pk], ledgers[gene.pk]
    return ledgers


def _tallies(states: dict[str, State], entries: dict[str, list[Entry]], earlier: dict[str, Tally]) -> dict[str, Tally]:
    behind = [pk for pk, tally in earlier.items() if tally.size and tally.size != states[pk].results]
    for pk in behind[:1]:
        earlier[pk] = load_continued(pk, states[pk].rules, earlier[pk])
    # A result that came in out of order leaves the count short, and then all are read again.
    tallies = {pk: tally for pk, tally in earlier.items() if tally.size == states[pk].results}
    if unread := [pk for pk in states if pk not in tallies]:
        genes = {entry.revision_id: pk for pk in unread for entry in entries[pk]}
        results = defaultdict(list)
        for result in load_results("gene_id", unread):
            results[genes.get(result.revision_id)].append(result)
        tallies |= {pk: Tally(results[pk], states[pk].rules) for pk in unread}
    return tallies
