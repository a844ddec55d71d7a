"""A policy is a pure function from standings to a pick, with the reason why each other revision lost."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from math import inf
from typing import NamedTuple

from genes.evidence.metrics import HIGHER, METRICS, SUCCESS
from genes.evidence.rules import Suite
from genes.evidence.standings import Entry, Standing

MANUAL = "manual"


class Figure(NamedTuple):
    rank: float  # Higher is better.
    text: str


class Candidate(NamedTuple):
    entry: Entry
    standing: Standing
    primary: str


class Measure(NamedTuple):
    label: str
    read: Callable[[Candidate], Figure | None]


def _metric(candidate: Candidate, name: str) -> Figure | None:
    if not (result := candidate.standing.latest.get(name)) or not (metric := result.metric).direction:
        return None
    cautious, higher, text = result.cautious, metric.direction == HIGHER, result.shown
    if metric.is_rate:
        samples = f"of {result.sample_count:,}" if result.sample_count else "of an unknown number"
        text += f" {samples}, so likely at {'least' if higher else 'most'} {metric.show(cautious)}"
    return Figure(cautious if higher else -cautious, text)


def _least(found: tuple[float, int] | None, metric: str) -> Figure | None:
    # Twelve digits, so that 0.3 over 3 samples ties with 1 over 10.
    return Figure(-float(f"{found[0]:.12g}"), METRICS[metric].show(found[0])) if found else None


SCORE = Measure("score", lambda c: _metric(c, c.primary))
VERSION = Measure("version", lambda c: Figure(c.entry.version, f"v{c.entry.version}"))
COST = Measure("cost per sample", lambda c: _least(c.standing.cost_per_sample(c.primary), "cost"))
LATENCY = Measure("latency", lambda c: _least(c.standing.latency(c.primary), "latency_ms"))
ACCEPTANCE = Measure("acceptance rate", lambda c: _metric(c, "acceptance_rate"))
TIES = (
    Measure("success rate", lambda c: _metric(c, SUCCESS)),
    Measure("failure rate", lambda c: _least(c.standing.failure_rate(c.primary), "failure_rate")),
    COST,
    LATENCY,
    Measure("stability", lambda c: _metric(c, "stability")),
    ACCEPTANCE,
)


class Policy(NamedTuple):
    label: str
    wins: str  # What the pick is or has.
    measure: Measure = VERSION
    never_failed: bool = False


POLICIES = {
    MANUAL: Policy("Manual", ""),
    "latest_passed": Policy("Latest passed", "is the newest that passed"),
    "best_score": Policy("Best score", "has the best score", SCORE),
    "stable_low_cost": Policy("Stable, low cost", "never failed and costs least per sample", COST, never_failed=True),
    "lowest_latency": Policy("Lowest latency", "has the lowest latency", LATENCY),
    "highest_acceptance_rate": Policy("Highest acceptance rate", "has the best acceptance rate", ACCEPTANCE),
}


class Loss(NamedTuple):
    versions: str  # "v1–v3, v7"
    why: str


class Recommendation(NamedTuple):
    policy: str
    pick: Entry | None
    summary: str
    losses: Sequence[Loss] = ()

    @property
    def label(self) -> str:
        return POLICIES[self.policy].label

    @property
    def reasons(self) -> list[str]:
        return [self.summary, *(f"{versions}: {why}." for versions, why in self.losses)]


def recommend(
    name: str, suite: Suite | None, entries: Iterable[Entry], table: Mapping[str, Standing], live_id: str | None
) -> Recommendation:
    if name == MANUAL:
        return Recommendation(name, None, "The policy is manual: a person decides.")
    if not suite:
        return Recommendation(name, None, "No revision has an evaluation that counts yet.")
    policy, ranked, out = POLICIES[name], [], []
    measures = (policy.measure, *TIES)
    for entry in entries:
        candidate = Candidate(entry, table.get(entry.revision_id) or Standing(), suite.metric_name)
        if why := entry.bar or _unfit(policy, candidate, suite):
            out.append((entry.version, why))
        else:
            ranked.append(([measure.read(candidate) for measure in measures], entry))
    if not ranked:
        return Recommendation(name, None, f"No revision qualifies on {suite}.", _grouped(out))
    ranked.sort(key=lambda row: (_ranks(row[0]), row[1].revision_id == live_id, row[1].version), reverse=True)
    (best, pick), *others = ranked
    lost = [(entry.version, _beaten(measures, figures, best, pick, live_id)) for figures, entry in others]
    figure = f": {best[0].text}" if best[0] and policy.measure is not VERSION else ""
    return Recommendation(name, pick, f"v{pick.version} {policy.wins} on {suite}{figure}.", _grouped(lost + out))


def _unfit(policy: Policy, candidate: Candidate, suite: Suite) -> str:
    standing = candidate.standing
    if not standing.latest:
        return f"no result that counts on {suite}"
    if failed := standing.failed:
        return failed.failure
    if not standing.passed:
        return "nothing says whether it passed, since no result has a threshold and a direction"
    if policy.never_failed and standing.ever_failed:
        return "failed an earlier evaluation on this suite"
    if policy.measure.read(candidate):
        return ""
    if policy.measure is not SCORE:
        return f"its {policy.measure.label} is not known"
    if suite.metric_name in standing.latest:
        return f"{suite.metric_name} states no direction, so it is not ranked"
    return f"no result for {suite.metric_name}"


def _ranks(figures: Sequence[Figure | None]) -> list[float]:
    return [figure.rank if figure else -inf for figure in figures]


def _beaten(
    measures: Sequence[Measure], own: list[Figure | None], best: list[Figure | None], pick: Entry, live_id: str | None
) -> str:
    if measures[0] is VERSION:
        return f"passed, but v{pick.version} is newer"
    for position, (measure, ours, theirs) in enumerate(zip(measures, own, best, strict=True)):
        if theirs and (not ours or ours.rank < theirs.rank):
            tie = f"ties on {measures[0].label}, but has " if position else ""
            if not ours:
                return f"{tie}no known {measure.label}, unlike v{pick.version}"
            return f"{tie}a worse {measure.label} than v{pick.version} ({ours.text})"
    return f"ties with v{pick.version}, which is {'live' if pick.revision_id == live_id else 'newer'}"


def _grouped(losses: Iterable[tuple[int, str]]) -> list[Loss]:
    versions: dict[str, list[int]] = {}
    for version, why in losses:
        versions.setdefault(why, []).append(version)
    return [Loss(_spans(sorted(numbers)), why) for why, numbers in versions.items()]


def _spans(versions: list[int]) -> str:
    runs = [[version for _, version in run] for _, run in groupby(enumerate(versions), lambda pair: pair[1] - pair[0])]
    return ", ".join(f"v{run[0]}–v{run[-1]}" if len(run) > 2 else ", ".join(f"v{v}" for v in run) for run in runs)
