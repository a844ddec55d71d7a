"""A gene's policy settings, together with its project's gate."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from skills.sql import marks, run_sql


class Suite(NamedTuple):
    """What makes results comparable, and the metric that ranks them."""

    dataset_ref: str
    dataset_version: str
    metric_name: str

    @property
    def dataset(self) -> tuple[str, str]:
        return self.dataset_ref, self.dataset_version

    def __str__(self) -> str:
        name = self.dataset_ref or "the unnamed suite"
        return f"{name} ({self.dataset_version})" if self.dataset_version else name


class Rules(NamedTuple):
    policy: str = "best_score"
    suite: Suite | None = None  # None follows the suite evaluated last.
    pinned: bool = False  # By a reviewer. A suite that is not is only held still for the project's gate.
    gate: bool = False
    automatic: bool = False
    guard: bool = False
    min_samples: int = 30
    trusted: frozenset[str] = frozenset()
    project_gate: bool = False

    @property
    def gated(self) -> bool:
        return self.gate or self.project_gate

    @property
    def fixed_suite(self) -> Suite | None:
        return self.suite if self.pinned or self.project_gate else None

    @property
    def switches(self) -> str:
        names = {"gate": self.gated, "automatic selection": self.automatic, "guard": self.guard}
        return ", ".join(f"{name} on" for name, on in names.items() if on).capitalize() or "A person decides"

    def counts(self, submitter_key: str) -> bool:
        return not self.trusted or submitter_key in self.trusted


# Every selection and evaluation reads this, so it is one prepared statement.
_RULES = """SELECT gene.gene_id, {extra}, project.require_evaluation, own.policy, own.dataset_ref, own.dataset_version,
    own.metric_name, own.pinned, own.gate, own.automatic, own.guard, own.min_samples, own.trusted
    FROM genes_gene gene JOIN skills_project project ON project.project_uuid = gene.project_uuid
    LEFT JOIN genes_genepolicy own ON own.gene_id = gene.gene_id WHERE gene.gene_id IN ({marks})"""
_COUNTS = """(SELECT COUNT(*) FROM genes_latestresult WHERE gene_id = gene.gene_id),
    (SELECT MAX(id) FROM genes_latestresult WHERE gene_id = gene.gene_id)"""


class State(NamedTuple):
    rules: Rules
    # Latest results are only added and deleted, so any change to them shows in their number or their highest id.
    results: int
    newest: int | None


def load_rules(gene_id: str) -> Rules:
    return _rules(*run_sql(_RULES.format(extra="0", marks="%s"), gene_id)[0][2:])


def rules_and_counts(gene_ids: Sequence[str]) -> dict[str, State]:
    rows = run_sql(_RULES.format(extra=_COUNTS, marks=marks(gene_ids)), *gene_ids) if gene_ids else []
    return {pk: State(_rules(*columns), results, newest) for pk, results, newest, *columns in rows}


def _rules(project_gate: bool, policy: str | None, *columns: Any) -> Rules:
    if policy is None:
        return Rules(project_gate=project_gate)
    ref, version, metric, pinned, gate, automatic, guard, min_samples, trusted = columns
    suite = Suite(ref, version, metric) if metric else None
    return Rules(policy, suite, pinned, gate, automatic, guard, min_samples, frozenset(trusted.split()), project_gate)
