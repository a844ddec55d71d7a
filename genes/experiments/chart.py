"""Lays out each arm's success rate over time. Across, it is measured in percent, so that it fits any width."""

from collections.abc import Sequence
from datetime import datetime, tzinfo
from math import ceil, floor
from typing import NamedTuple

from genes.evidence.statistics import wilson
from genes.experiments.sequential import Count
from genes.experiments.timeline import Timeline
from genes.experiments.verdict import percent

HEIGHT = 240
LABEL_GAP = 16
STEPS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
MOST_STEPS = 5
# A rate on less than this share of an arm's samples still swings widely, and does not set the scale.
SETTLED = 0.1
DAY = 86_400

Series = list[tuple[float, Count]]


class Line(NamedTuple):
    position: int
    name: str
    rate: str
    points: str
    band: str
    y: float
    label_y: float


class Chart(NamedTuple):
    lines: list[Line]
    rates: list[tuple[float, str]]
    times: list[tuple[int, str]]
    height: int = HEIGHT


def draw(timeline: Timeline, names: Sequence[str], zone: tzinfo) -> Chart | None:
    if not timeline:
        return None
    start, span = timeline[0][0], timeline[-1][0] - timeline[0][0]
    # A single moment is drawn as level lines.
    across = (
        [((at - start) / span * 100, arms) for at, arms in timeline]
        if span
        else [(x, timeline[-1][1]) for x in (0, 100)]
    )
    everyone = (
        [(x, Count(*arms[position])) for x, arms in across if arms[position][0]] for position in range(len(names))
    )
    series = {position: points for position, points in enumerate(everyone) if points}
    ticks = _ticks(list(series.values()))

    def y(rate: float) -> float:
        return round((ticks[-1] - rate) / (ticks[-1] - ticks[0]) * HEIGHT, 1)

    labels = _apart({position: y(points[-1][1].rate) for position, points in series.items()})
    lines = []
    for position, points in series.items():
        intervals = [(x, wilson(count.rate, count.samples)) for x, count in points]
        outline = [(x, each.high) for x, each in intervals] + [(x, each.low) for x, each in reversed(intervals)]
        path, band = (
            " ".join(f"{x:.1f},{y(rate)}" for x, rate in shape)
            for shape in ([(x, count.rate) for x, count in points], outline)
        )
        rate = points[-1][1].rate
        lines.append(Line(position, names[position], percent(rate), path, band, y(rate), labels[position]))
    return Chart(lines, [(y(tick), percent(tick)) for tick in ticks], _times(start, span, zone))


def _ticks(series: list[Series]) -> list[float]:
    rates = [count.rate for points in series for _, count in points if count.samples >= SETTLED * points[-1][1].samples]
    rates += [end for *_, (_, last) in series for end in wilson(last.rate, last.samples)]
    for step in STEPS:
        first, last = floor(min(rates) / step), ceil(max(rates) / step)
        if last - first <= MOST_STEPS:
            break
    return [round(step * count, 3) for count in range(first, last + 1)]


def _apart(heights: dict[int, float]) -> dict[int, float]:
    """Moves labels just enough that none covers another or leaves the chart."""
    order, moved, limit = sorted(heights, key=heights.__getitem__), {}, 0.0
    for position in order:
        moved[position] = max(heights[position], limit)
        limit = moved[position] + LABEL_GAP
    limit = HEIGHT
    for position in reversed(order):
        moved[position] = round(min(moved[position], limit), 1)
        limit = moved[position] - LABEL_GAP
    return moved


def _times(start: float, span: float, zone: tzinfo) -> list[tuple[int, str]]:
    pattern = "{0:%H:%M:%S}" if span < 600 else "{0:%H:%M}" if span < DAY / 2 else "{0.day} {0:%b}"
    if DAY / 2 <= span < 5 * DAY:
        pattern += " {0:%H:%M}"
    marks = (0, 25, 50, 75, 100) if span >= 4 else (100,)
    return [(x, pattern.format(datetime.fromtimestamp(start + span * x / 100, zone))) for x in marks]
