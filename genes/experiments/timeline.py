"""An experiment's totals over time, in a bounded number of moments."""

from collections.abc import Sequence
from typing import Any

from genes.experiments.sequential import Count

MOST_MOMENTS = 60
# As JSON holds it: [seconds since 1970, [[samples, successes] for each arm]], oldest first.
Timeline = list[list[Any]]


def extended(timeline: Timeline, seconds: float, counts: Sequence[Count]) -> Timeline:
    """When it is full, the moment that leaves the smallest gap goes, so the rest stay evenly spread."""
    # Two servers' clocks may differ.
    seconds = max(seconds, timeline[-1][0]) if timeline else seconds
    moments: Timeline = [*timeline, [seconds, [list(count) for count in counts]]]
    if len(moments) > MOST_MOMENTS:
        del moments[min(range(1, len(moments) - 1), key=lambda at: moments[at + 1][0] - moments[at - 1][0])]
    return moments
