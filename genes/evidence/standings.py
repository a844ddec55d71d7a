"""Where each revision stands on a suite. Pure: genes.evidence.ledger loads what this works on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from genes.evidence.metrics import SUCCESS, Metric, find_metric
from genes.evidence.rules import Rules, Suite
from genes.evidence.statistics import Interval, Rate, wilson

Dataset = tuple[str, str]


class Entry(NamedTuple):
    """A revision, as far as policies care."""

    revision_id: str
    version: int
    content_hash: str = ""
    author_key: str = ""
    trial: bool = False
    bar: str = ""  # Why no result can make it a candidate.


class Result(NamedTuple):
    evaluation_id: str
    revision_id: str
    dataset_ref: str
    dataset_version: str
    metric_name: str
    direction: str
    score: float
    threshold: float | None
    passed: bool | None
    sample_count: int | None
    failure_count: int | None
    latency_ms_avg: float | None
    cost: float | None
    submitter_key: str
    gene_id: str = ""
    # As in LatestResult.
    first_id: str = ""
    ever_failed: bool = False

    @property
    def metric(self) -> Metric:
        return find_metric(self.metric_name, self.direction)

    @property
    def repeatable(self) -> bool:
        """Whether a later revision could be measured on the same suite. An experiment's ends with it."""
        return not self.submitter_key.startswith("experiment:")

    @property
    def shown(self) -> str:
        return self.metric.show(self.score)

    @property
    def interval(self) -> Interval | None:
        return wilson(self.score, self.sample_count) if self.metric.is_rate and self.sample_count else None

    @property
    def failure(self) -> str:
        """What went wrong, after the revision's name."""
        mark = f" against a threshold of {self.metric.show(self.threshold)}" if self.threshold is not None else ""
        return f"failed on {self.metric_name}, with {self.shown}{mark}"


@dataclass(slots=True)
class Standing:
    """One revision's results on one suite."""

    latest: dict[str, Result] = field(default_factory=dict)  # By metric.
    ever_failed: bool = False

    @property
    def failed(self) -> Result | None:
        return next((result for result in self.latest.values() if result.passed is False), None)

    @property
    def passed(self) -> bool:
        verdicts = [result.passed for result in self.latest.values()]
        return True in verdicts and False not in verdicts

    def is_measured(self, primary: str) -> bool:
        """Whether anything says how it does against other revisions."""
        return bool(self.failed) or primary in self.latest

    def failure_rate(self, primary: str) -> Rate | None:
        if result := self.latest.get("failure_rate"):
            return Rate(result.score, result.sample_count or 0)
        # Failures of another metric are failures of something else.
        if (result := self.latest.get(primary)) and result.sample_count and result.failure_count is not None:
            return Rate(result.failure_count / result.sample_count, result.sample_count)
        return None

    def cost_per_sample(self, primary: str) -> tuple[float, int] | None:
        """With its samples. A run that does not give them has no cost per sample."""
        costs = ((each.score if each.metric_name == "cost" else each.cost, each) for each in self._by("cost", primary))
        known = ((cost, each.sample_count) for cost, each in costs if cost is not None and each.sample_count)
        return next(((cost / samples, samples) for cost, samples in known), None)

    def latency(self, primary: str) -> tuple[float, int] | None:
        for each in self._by("latency_ms", primary):
            if (value := each.score if each.metric_name == "latency_ms" else each.latency_ms_avg) is not None:
                return value, each.sample_count or 0
        return None

    def _by(self, *preferred: str) -> list[Result]:
        return [*(self.latest[name] for name in preferred if name in self.latest), *self.latest.values()]


class Tally:
    """Each suite's standings by revision id, from results that come oldest first."""

    def __init__(self, results: Sequence[Result], rules: Rules) -> None:
        self.tables: dict[Dataset, dict[str, Standing]] = {}
        self.last: dict[tuple[str, bool], Result] = {}  # By revision and `repeatable`; the latest comes last.
        latest: dict[tuple[str, str, str, str], Result] = {}
        counted = [result for result in results if rules.counts(result.submitter_key)]
        for result in counted:
            latest[result.revision_id, result.dataset_ref, result.dataset_version, result.metric_name] = result
            self.last.pop(key := (result.revision_id, result.repeatable), None)
            self.last[key] = result
        # Revisions and their metrics keep the order in which they were first recorded.
        for result in sorted(counted, key=attrgetter("first_id")):
            pk, dataset, metric = result.revision_id, (result.dataset_ref, result.dataset_version), result.metric_name
            standing = self.tables.setdefault(dataset, {}).setdefault(pk, Standing({}))
            standing.latest[metric] = latest[pk, *dataset, metric]
            standing.ever_failed |= result.ever_failed

    def suite_of(self, result: Result) -> Suite:
        """Its primary metric is the success rate, or else the first one recorded."""
        dataset = result.dataset_ref, result.dataset_version
        standings = self.tables[dataset].values()
        has_success = any(SUCCESS in each.latest for each in standings)
        return Suite(*dataset, SUCCESS if has_success else next(iter(next(iter(standings)).latest)))


def tally(results: Sequence[Result]) -> dict[Dataset, dict[str, Standing]]:
    return Tally(results, Rules()).tables
