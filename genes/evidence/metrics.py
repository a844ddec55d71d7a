"""What each metric measures, and which way is better."""

from enum import StrEnum
from typing import NamedTuple

HIGHER, LOWER = "higher", "lower"
SUCCESS = "task_success_rate"


class Kind(StrEnum):
    RATE = "rate"  # A share of the samples, from 0 to 1.
    AMOUNT = "amount"  # Never negative.
    SCORE = "score"  # On any scale.


class Metric(NamedTuple):
    name: str
    label: str
    direction: str  # Which way is better; blank if nobody said.
    kind: Kind = Kind.SCORE
    unit: str = ""

    @property
    def is_rate(self) -> bool:
        return self.kind == Kind.RATE

    def meets(self, score: float, threshold: float | None) -> bool | None:
        if threshold is None or not self.direction:
            return None
        return score >= threshold if self.direction == HIGHER else score <= threshold

    def show(self, value: float) -> str:
        if self.is_rate:
            # Rounding must not turn a few failures into none.
            nearly_whole = 0 < min(value, 1 - value) < 0.001
            return f"{value * 100:.6g}%" if nearly_whole else f"{round(value * 100, 1):g}%"
        if self.unit == "ms" and value >= 1000:
            return f"{_number(value / 1000)} s"
        return f"{_number(value)} ms" if self.unit == "ms" else _number(value)


def _number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"


METRICS = {
    metric.name: metric
    for metric in (
        Metric(SUCCESS, "Success rate", HIGHER, Kind.RATE, "%"),
        Metric("failure_rate", "Failure rate", LOWER, Kind.RATE, "%"),
        Metric("latency_ms", "Latency", LOWER, Kind.AMOUNT, "ms"),
        Metric("false_trigger_rate", "False triggers", LOWER, Kind.RATE, "%"),
        Metric("acceptance_rate", "Acceptance rate", HIGHER, Kind.RATE, "%"),
        Metric("rollback_rate", "Rollback rate", LOWER, Kind.RATE, "%"),
        Metric("cost", "Cost", LOWER, Kind.AMOUNT, "per run"),
        Metric("stability", "Stability", HIGHER, Kind.RATE, "%"),
        Metric("safety_failures", "Safety failures", LOWER, Kind.AMOUNT, "cases"),
        Metric("user_satisfaction", "User satisfaction", HIGHER, Kind.SCORE, "points"),
    )
}


def find_metric(name: str, direction: str = "") -> Metric:
    """One of METRICS, or a custom metric with the direction that it stated."""
    return METRICS.get(name) or Metric(name, name, direction)
