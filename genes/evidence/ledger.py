"""All that counts in a gene's evaluations, read once for each state of the gene."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from genes.evidence.policies import Recommendation, recommend
from genes.evidence.rules import Rules, Suite, load_rules, rules_and_counts
from genes.evidence.standings import Entry, Result, Standing, suite_of, tally
from genes.models import Gene
from skills.bulk import marks, run_sql

# Plain rows: building 10,000 model instances would take ten times as long as the query.
_RESULTS = f"""SELECT {", ".join(Result._fields)} FROM genes_geneevaluation result WHERE {{}}
    AND NOT EXISTS (SELECT 1 FROM genes_withdrawal WHERE evaluation_id = result.evaluation_id)
    ORDER BY evaluated_at, evaluation_id"""
_ENTRIES = """SELECT gene_id, revision_id, version, content_hash, author_key, trial, problem,
    EXISTS (SELECT 1 FROM genes_retirement WHERE revision_id = revision.revision_id)
    FROM genes_generevision revision WHERE gene_id IN ({}) ORDER BY version DESC"""
_ROLLED_BACK = """SELECT event.gene_id, undone.content_hash FROM genes_event event
    JOIN genes_generevision undone ON undone.revision_id = event.previous_id
    WHERE event.kind = 'rollback' AND event.gene_id IN ({})"""
ROLLED_BACK = "this content was rolled back"


class Ledger:
    def __init__(self, rules: Rules, entries: Sequence[Entry], results: Sequence[Result], live_id: str | None) -> None:
        """`entries` come newest first, and `results` oldest first."""
        self.rules, self.live_id = rules, live_id
        self.entries = {entry.revision_id: entry for entry in entries}
        # A revision made after the entries were read belongs to the next ledger.
        counted = [each for each in results if each.revision_id in self.entries and rules.counts(each.submitter_key)]
        self.uncounted = len(results) - len(counted)
        measured = dict.fromkeys(
            (each.dataset_ref, each.dataset_version, each.metric_name) for each in reversed(results)
        )
        self.all_suites = [Suite(*each) for each in measured]
        self.tables = tally(counted)
        self.suites = {dataset: suite_of(dataset, table) for dataset, table in self.tables.items()}
        self._last = {result.revision_id: result for result in counted}
        last = next((result for result in reversed(counted) if not self.entries[result.revision_id].trial), None)
        self.suite = rules.fixed_suite or (self._suite_of(last) if last else None)
        self._recommendations: dict[str, Recommendation] = {}

    def table(self, suite: Suite | None) -> dict[str, Standing]:
        return self.tables.get(suite.dataset, {}) if suite else {}

    def suite_for(self, revision_id: str) -> Suite | None:
        """The deciding suite, unless the revision was only evaluated on others."""
        if revision_id not in self.table(self.suite) and (last := self._last.get(revision_id)):
            return self._suite_of(last)
        return self.suite

    def recommend(self, policy: str = "") -> Recommendation:
        policy = policy or self.rules.policy
        if policy not in self._recommendations:
            entries, table = self.entries.values(), self.table(self.suite)
            self._recommendations[policy] = recommend(policy, self.suite, entries, table, self.live_id)
        return self._recommendations[policy]

    def _suite_of(self, result: Result) -> Suite:
        return self.suites[result.dataset_ref, result.dataset_version]


def load_results(column: str, ids: Sequence[str]) -> list[Result]:
    """The results of some genes or revisions that are not withdrawn, oldest first."""
    return list(map(Result._make, run_sql(_RESULTS.format(f"{column} IN ({marks(ids)})"), *ids)))


def load_entries(gene_ids: Sequence[str]) -> dict[str, list[Entry]]:
    undone = set(run_sql(_ROLLED_BACK.format(marks(gene_ids)), *gene_ids))
    entries = defaultdict(list)
    for gene_id, pk, version, content, author, trial, problem, retired in run_sql(
        _ENTRIES.format(marks(gene_ids)), *gene_ids
    ):
        bars = (
            (problem, "cannot be read as a skill"),
            (trial, "only a trial round of the evolver"),
            (retired, "retired"),
            ((gene_id, content) in undone, ROLLED_BACK),
        )
        bar = next((why for applies, why in bars if applies), "")
        entries[gene_id].append(Entry(pk, version, content, author, trial, bar))
    return entries


def fresh_ledger(gene: Gene) -> Ledger:
    """For a decision, which rests on the database alone."""
    entries, results = load_entries([gene.pk])[gene.pk], load_results("gene_id", [gene.pk])
    return Ledger(load_rules(gene.pk), entries, results, gene.live_revision_id)


def ledger_of(gene: Gene) -> Ledger:
    return ledgers_of([gene])[gene.pk]


def ledgers_of(genes: Sequence[Gene]) -> dict[str, Ledger]:
    """For showing. One query if nothing has changed, else four, however many genes there are."""
    if not genes:
        return {}
    states = rules_and_counts([gene.pk for gene in genes])
    # Evaluations are only ever added, so their count names them. Every other change moves `updated_at`.
    slots = {gene.pk: _slot(gene.pk, gene.updated_at, gene.live_revision_id, *states[gene.pk]) for gene in genes}
    unread = [gene for gene in genes if not slots[gene.pk]]
    evaluated = [gene.pk for gene in unread if states[gene.pk][1]]
    entries = load_entries(evaluated) if evaluated else {}
    owners = {entry.revision_id: gene_id for gene_id, own in entries.items() for entry in own}
    results = defaultdict(list)
    for result in load_results("gene_id", evaluated) if evaluated else []:
        results[owners.get(result.revision_id)].append(result)
    for gene in unread:
        ledger = Ledger(states[gene.pk][0], entries.get(gene.pk, []), results[gene.pk], gene.live_revision_id)
        slots[gene.pk].append(ledger)
    return {gene_id: slot[0] for gene_id, slot in slots.items()}


@lru_cache(maxsize=128)
def _slot(*state: object) -> list[Ledger]:
    """Where the ledger of this state is kept. Django's cache would unpickle all of it for every page."""
    return []
