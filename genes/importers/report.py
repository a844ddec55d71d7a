"""What a reader makes of a file, and the figures that follow from a list of graded cases."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, NamedTuple

from skills.text import clipped, scrubbed

KEPT_TEXT = 500
KEPT_CASE_BYTES = 4 * 1024 * 1024
KEPT_CLASSES = 100


class Sample(NamedTuple):
    """One run of one case. `credit` is the share of it that passed, where a tool counts parts."""

    name: str
    passed: bool
    failure_class: str = ""
    message: str = ""
    latency_ms: float | None = None
    cost: float | None = None
    tokens: float | None = None
    credit: float | None = None
    extra: Mapping[str, Any] = {}


@dataclass
class Report:
    """One subject's results: graded `samples`, bare `scores`, or `metrics` that are evaluations' fields already.

    A file that compares several subjects gives a report for each, told apart by `label`. A `baseline` is read only
    on request.
    """

    tool: str
    suite: str
    label: str = ""
    baseline: bool = False
    ran_at: str = ""
    skipped: int = 0
    samples: list[Sample] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    metrics: list[dict[str, Any]] = field(default_factory=list)


def tally(samples: Sequence[Sample]) -> dict[str, Any]:
    """An evaluation's fields, with the success rate as `score`."""
    failed = [each for each in samples if not each.passed]
    latencies, costs, tokens = (
        [value for each in samples if (value := getattr(each, name)) is not None]
        for name in ("latency_ms", "cost", "tokens")
    )
    cases = list(_kept_cases([*failed, *(each for each in samples if each.passed)]))
    details: dict[str, Any] = {"cases": cases, "failure_classes": _classes(failed)}
    if tokens:
        details["tokens"] = round(sum(tokens))
    if len(cases) < len(samples):
        details["cases_not_kept"] = len(samples) - len(cases)
    return {
        "score": fmean(each.passed if each.credit is None else each.credit for each in samples),
        "sample_count": len(samples),
        "failure_count": len(failed),
        "latency_ms_avg": fmean(latencies) if latencies else None,
        # Policies divide this by all the samples, so one whose cost is not known must not count as free.
        "cost": sum(costs) * (len(samples) / len(costs)) if costs else None,
        "result_summary": f"{len(samples) - len(failed):,} of {len(samples):,} passed.",
        "result_json": details,
    }


def kept(text: str, length: int = KEPT_TEXT) -> str:
    """A tool's text, made fit to store: a stray NUL in one message must not cost the whole file."""
    return scrubbed(clipped(text.strip(), length))


def _classes(failed: Iterable[Sample]) -> dict[str, int]:
    counts = Counter(kept(each.failure_class) for each in failed if each.failure_class)
    common = Counter(dict(counts.most_common(KEPT_CLASSES)))
    return dict(common + Counter(other=counts.total() - common.total()))


def _kept_cases(samples: Iterable[Sample]) -> Iterable[dict[str, Any]]:
    room = KEPT_CASE_BYTES
    for sample in samples:
        case = {"name": kept(sample.name), "passed": sample.passed, **sample.extra}
        if not sample.passed:
            case |= {"failure_class": kept(sample.failure_class), "message": kept(sample.message)}
        if (room := room - len(json.dumps(case)) - 2) < 0:
            return
        yield case
