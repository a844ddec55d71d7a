"""Lays out the chart of score by revision. Across, it is measured in percent, so that it fits any width."""

from collections.abc import Collection, Sequence
from math import ceil, floor, log10
from typing import NamedTuple

from genes.evidence.metrics import Kind, Metric
from genes.evidence.standings import Result

TOP, BOTTOM = 30, 206
MOST_POINTS = 20
LARGEST = 1e300  # Beyond it, the span between two scores could overflow.


class Point(NamedTuple):
    version: int
    result: Result
    left: float
    x: float
    right: float
    y: float
    high: float
    low: float
    threshold: float | None

    @property
    def width(self) -> float:
        return round(self.right - self.left, 2)

    @property
    def reach(self) -> float:
        return round(self.low - self.high, 1)

    @property
    def caption(self) -> str:
        result, show = self.result, self.result.metric.show
        parts = [f"{result.shown} of {result.sample_count:,}" if result.sample_count else result.shown]
        if interval := result.interval:
            parts.append(f"likely {show(interval.low)} to {show(interval.high)}")
        if result.threshold is not None:
            parts.append(f"threshold {show(result.threshold)}")
        return ", ".join(parts + {True: ["passed"], False: ["failed"], None: []}[result.passed])


class Chart(NamedTuple):
    metric: Metric
    points: list[Point]
    ticks: list[tuple[float, str]]
    total: int


def draw(scores: Sequence[tuple[int, Result]], keep: Collection[int]) -> Chart:
    """`scores` are one metric's on one suite, by version. Of many, it draws `keep` and the newest."""
    shown = sorted(scores, key=lambda pair: (pair[0] in keep, pair[0]))[-MOST_POINTS:]
    shown.sort(key=lambda pair: pair[0])
    metric = shown[-1][1].metric
    values = [value for _, each in shown for value in (each.score, each.threshold, *(each.interval or ()))]
    ticks = _ticks([_bounded(value) for value in values if value is not None], metric)

    def y(value: float) -> float:
        return round(BOTTOM - (_bounded(value) - ticks[0]) / (ticks[-1] - ticks[0]) * (BOTTOM - TOP), 1)

    points = []
    for place, (version, result) in enumerate(shown):
        left, x, right = (round((place + part) * 100 / len(shown), 2) for part in (0, 0.5, 1))
        low, high = result.interval or (result.score, result.score)
        threshold = None if result.threshold is None else y(result.threshold)
        points.append(Point(version, result, left, x, right, y(result.score), y(high), y(low), threshold))
    return Chart(metric, points, [(y(tick), metric.show(tick)) for tick in ticks], len(scores))


def _bounded(value: float) -> float:
    return max(-LARGEST, min(LARGEST, value))


def _ticks(values: list[float], metric: Metric) -> list[float]:
    """About five round numbers that span `values`."""
    low, high = 0 if metric.kind == Kind.AMOUNT else min(values), max(values)
    rough = max(high - low, abs(high) / 100, 1e-9) / 5 if high > low else (abs(high) or 1) / 10
    unit = 10.0 ** floor(log10(rough))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= rough * 0.999)
    first, last = floor(round(low / step, 6)), ceil(round(high / step, 6))
    if first == last:
        first, last = (first - 1, last) if low > 0 else (first, last + 1)
    return [step * count for count in range(first, last + 1)]
