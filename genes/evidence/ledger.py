"""All that counts in a gene's evaluations, and how it is read."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from genes.evidence.policies import Recommendation, recommend
from genes.evidence.rules import Rules, Suite, load_rules
from genes.evidence.standings import Entry, Result, Standing, Tally
from genes.models import Gene
from skills.sql import marks, run_sql

# Plain rows: building model instances would take ten times as long as the query.
_COLUMNS = ", ".join(f"result.{name}" for name in Result._fields[:-2])
_RESULTS = f"""SELECT {_COLUMNS}, latest.first_id, latest.ever_failed
    FROM genes_latestresult latest JOIN genes_geneevaluation result ON result.evaluation_id = latest.evaluation_id
    WHERE latest.{{}} IN ({{}}) ORDER BY result.evaluated_at, result.evaluation_id"""
_ENTRIES = """SELECT gene_id, revision_id, version, content_hash, author_key, trial, problem,
    EXISTS (SELECT 1 FROM genes_retirement WHERE revision_id = revision.revision_id)
    FROM genes_generevision revision WHERE gene_id IN ({}) ORDER BY version DESC"""
_ROLLED_BACK = """SELECT event.gene_id, undone.content_hash FROM genes_event event
    JOIN genes_generevision undone ON undone.revision_id = event.previous_id
    WHERE event.kind = 'rollback' AND event.gene_id IN ({})"""
ROLLED_BACK = "this content was rolled back"


class Ledger:
    def __init__(self, rules: Rules, entries: Sequence[Entry], results: Sequence[Result], live_id: str | None) -> None:
        """`entries` come newest first, and `results`, whether they count or not, oldest first."""
        self.rules, self.results, self.live_id = rules, results, live_id
        self.tally = tally = Tally(results, rules)
        self.entries = {entry.revision_id: entry for entry in entries}
        trials = {entry.revision_id for entry in entries if entry.trial}
        recent = (result for result in reversed(tally.last.values()) if result.revision_id not in trials)
        last = next((result for result in recent if result.repeatable or not rules.project_gate), None)
        self.suite = rules.fixed_suite or (tally.suite_of(last) if last else None)
        self._recommendations: dict[str, Recommendation] = {}
        self.contests: dict[Hashable, tuple[Ledger, str]] = {}  # Kept here by genes.evidence.automatic.

    def table(self, suite: Suite | None) -> dict[str, Standing]:
        return self.tally.tables.get(suite.dataset, {}) if suite else {}

    def suite_for(self, revision_id: str) -> Suite | None:
        """The deciding suite, unless the revision was only evaluated on others."""
        last = self.tally.last.get((revision_id, True)) or self.tally.last.get((revision_id, False))
        if last and revision_id not in self.table(self.suite):
            return self.tally.suite_of(last)
        return self.suite

    def recommend(self, policy: str = "") -> Recommendation:
        policy = policy or self.rules.policy
        if policy not in self._recommendations:
            table = self.table(self.suite)
            self._recommendations[policy] = recommend(policy, self.suite, self.entries, table, self.live_id)
        return self._recommendations[policy]


def load_results(column: str, ids: Sequence[str]) -> list[Result]:
    """The latest results of some genes or revisions, oldest first."""
    return list(map(Result._make, run_sql(_RESULTS.format(column, marks(ids)), *ids)))


def load_entries(gene_ids: Sequence[str]) -> dict[str, list[Entry]]:
    undone = set(run_sql(_ROLLED_BACK.format(marks(gene_ids)), *gene_ids))
    entries = defaultdict(list)
    for gene_id, pk, version, content, author, trial, problem, retired in run_sql(
        _ENTRIES.format(marks(gene_ids)), *gene_ids
    ):
        bar = (
            (problem and "cannot be read as a skill")
            or (trial and "only a trial round of the evolver")
            or (retired and "retired")
            or (ROLLED_BACK if (gene_id, content) in undone else "")
        )
        entries[gene_id].append(Entry(pk, version, content, author, trial, bar))
    return entries


def fresh_ledger(gene: Gene) -> Ledger:
    """For a decision, which rests on the database alone."""
    rules, results = load_rules(gene.pk), load_results("gene_id", [gene.pk])
    return Ledger(rules, load_entries([gene.pk])[gene.pk], results, gene.live_revision_id)
