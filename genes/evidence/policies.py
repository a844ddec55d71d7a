"""A policy is a pure function from standings to a pick, with the reason why each other revision lost."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile
from math import inf
from typing import NamedTuple

from genes.evidence.metrics import HIGHER, METRICS, SUCCESS, find_metric
from genes.evidence.rules import Suite
from genes.evidence.standings import Entry, Standing
from genes.evidence.statistics import wilson

MANUAL = "manual"


class Figure(NamedTuple):
    rank: float  # Higher is better.
    text: str


@dataclass(slots=True)
class Candidate:
    entry: Entry
    standing: Standing
    primary: str
    figures: dict[str, Figure | None] = field(default_factory=dict)

    def figure(self, measure: "Measure") -> Figure | None:
        if (label := measure.label) not in self.figures:
            self.figures[label] = measure.read(self)
        return self.figures[label]


class Measure(NamedTuple):
    label: str
    read: Callable[[Candidate], Figure | None]


def _metric(candidate: Candidate, name: str) -> Figure | None:
    if not (result := candidate.standing.latest.get(name)):
        return None
    return _cautious(name, result.direction, result.score, result.sample_count)


@lru_cache(maxsize=4096)
def _cautious(name: str, direction: str, score: float, samples: int | None) -> Figure | None:
    """A rate ranks by the worse end of its interval. One that does not give its samples counts as one."""
    if not (metric := find_metric(name, direction)).direction:
        return None
    higher, text = metric.direction == HIGHER, metric.show(score)
    if metric.is_rate:
        score = wilson(score, samples or 1)[0 if higher else 1]
        among = f"of {samples:,}" if samples else "of an unknown number"
        text += f" {among}, so likely at {'least' if higher else 'most'} {metric.show(score)}"
    return Figure(score if higher else -score, text)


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
    name: str, suite: Suite | None, entries: Mapping[str, Entry], table: Mapping[str, Standing], live_id: str | None
) -> Recommendation:
    if name == MANUAL:
        return Recommendation(name, None, "The policy is manual: a person decides.")
    if not suite:
        return Recommendation(name, None, "No revision has an evaluation that counts yet.")
    policy, fit, out = POLICIES[name], [], []
    absent = f"no result that counts on {suite}"
    for entry in entries.values():
        if entry.bar or not (standing := table.get(entry.revision_id)):
            out.append((entry.version, entry.bar or absent))
        elif why := _unfit(policy, candidate := Candidate(entry, standing, suite.metric_name), suite):
            out.append((entry.version, why))
        else:
            fit.append(candidate)
    if not fit:
        return Recommendation(name, None, f"No revision qualifies on {suite}.", _grouped(out))
    measures = (policy.measure, *TIES)
    fit.sort(key=lambda each: _rank(each, policy.measure), reverse=True)
    top = _rank(fit[0], policy.measure)
    leaders = takewhile(lambda each: _rank(each, policy.measure) == top, fit)
    best = max(
        leaders,
        key=lambda each: ([_rank(each, tie) for tie in TIES], each.entry.revision_id == live_id, each.entry.version),
    )
    lost = [(each.entry.version, _beaten(measures, each, best, live_id)) for each in fit if each is not best]
    figure = best.figure(policy.measure)
    by = f": {figure.text}" if figure and policy.measure is not VERSION else ""
    summary = f"v{best.entry.version} {policy.wins} on {suite}{by}."
    if live := _unmeasured(entries.get(live_id or ""), table, suite, fit):
        summary += f" It is not compared with v{live.version}, which is live and has no such result."
    return Recommendation(name, best.entry, summary, _grouped(lost + out))


def _unmeasured(live: Entry | None, table: Mapping[str, Standing], suite: Suite, fit: list[Candidate]) -> Entry | None:
    """The live revision, if nothing says how it does against the candidates."""
    if live and (standing := table.get(live.revision_id)):
        compared = standing.is_measured(suite.metric_name) or any(each.entry is live for each in fit)
        return None if compared else live
    return live


def _unfit(policy: Policy, candidate: Candidate, suite: Suite) -> str:
    standing = candidate.standing
    if failed := standing.failed:
        return failed.failure
    if not standing.passed:
        return "nothing says whether it passed, since no result has a threshold and a direction"
    if policy.never_failed and standing.ever_failed:
        return "failed an earlier evaluation on this suite"
    if candidate.figure(policy.measure):
        return ""
    if policy.measure is not SCORE:
        return f"its {policy.measure.label} is not known"
    if suite.metric_name in standing.latest:
        return f"{suite.metric_name} states no direction, so it is not ranked"
    return f"no result for {suite.metric_name}"


def _rank(candidate: Candidate, measure: Measure) -> float:
    return figure.rank if (figure := candidate.figure(measure)) else -inf


def _beaten(measures: Sequence[Measure], loser: Candidate, best: Candidate, live_id: str | None) -> str:
    pick = best.entry
    if measures[0] is VERSION:
        return f"passed, but v{pick.version} is newer"
    for position, measure in enumerate(measures):
        ours, theirs = loser.figure(measure), best.figure(measure)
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
    runs: list[list[int]] = []
    for version in versions:
        if runs and runs[-1][-1] == version - 1:
            runs[-1].append(version)
        else:
            runs.append([version])
    return ", ".join(f"v{run[0]}–v{run[-1]}" if len(run) > 2 else "v" + ", v".join(map(str, run)) for run in runs)
