"""One revision against another, on one suite."""

from typing import NamedTuple

from genes.evidence.metrics import HIGHER, METRICS, Kind, Metric
from genes.evidence.standings import Standing
from genes.evidence.statistics import Rate, Verdict, compare_rates, difference

# A difference within this share is not worth a reviewer's attention.
MARGIN = 0.05
# An average comes without its spread, so no test applies to it. This many samples on each side stand in for one.
FEWEST_FOR_AVERAGES = 10
SAME = "about the same"
TONES = {Verdict.BETTER.value: "ok", Verdict.WORSE.value: "bad"}

Figure = tuple[float, int]  # A value and its samples.


class Row(NamedTuple):
    label: str
    new: str
    old: str
    verdict: str
    change: str = ""

    @property
    def tone(self) -> str:
        return TONES.get(self.verdict, "")


def compare(new: Standing, old: Standing, primary: str) -> list[Row]:
    """Score, failures, cost and latency: those that `new` has."""
    result = new.latest.get(primary) or next(iter(new.latest.values()))
    metric = result.metric
    rows = [(metric.label, metric, _score(new, metric.name), _score(old, metric.name))]
    for label, name, read in (
        ("Failures", "failure_rate", Standing.failure_rate),
        ("Cost per sample", "cost", Standing.cost_per_sample),
        ("Latency", "latency_ms", Standing.latency),
    ):
        if name != metric.name:
            rows.append((label, METRICS[name], read(new, metric.name), read(old, metric.name)))
    return [
        Row(
            label,
            metric.show(ours[0]),
            metric.show(theirs[0]) if theirs else "",
            verdict(metric, ours, theirs),
            _change(metric, ours, theirs),
        )
        for label, metric, ours, theirs in rows
        if ours
    ]


def _change(metric: Metric, new: Figure, old: Figure | None) -> str:
    """Costs come in the submitter's own unit, so their relative change says more than the figures do."""
    if metric.kind != Kind.AMOUNT or not old or not old[0]:
        return ""
    share = new[0] / old[0] - 1
    return f"{share:+,.0%}".replace("-", "\N{MINUS SIGN}") if 0.005 < abs(share) < 1000 else ""


def _score(standing: Standing, name: str) -> Figure | None:
    return (result.score, result.sample_count or 0) if (result := standing.latest.get(name)) else None


def verdict(metric: Metric, new: Figure, old: Figure | None) -> str:
    if not old or not metric.direction:
        return ""
    higher = metric.direction == HIGHER
    if metric.is_rate:
        found, (low, high) = (
            compare_rates(Rate(*new), Rate(*old), higher_is_better=higher),
            difference(Rate(*new), Rate(*old)),
        )
        return SAME if found == Verdict.UNCLEAR and low >= -MARGIN and high <= MARGIN else found
    if min(new[1], old[1]) < FEWEST_FOR_AVERAGES:
        return Verdict.UNCLEAR
    if abs(new[0] - old[0]) <= MARGIN * abs(old[0]):
        return SAME
    return Verdict.BETTER if (new[0] > old[0]) == higher else Verdict.WORSE
