"""How far a rate measured on a sample can be trusted, at 95% confidence."""

from enum import StrEnum
from math import hypot, sqrt
from statistics import NormalDist
from typing import NamedTuple

Z = NormalDist().inv_cdf(0.975)


class Interval(NamedTuple):
    low: float
    high: float


class Rate(NamedTuple):
    value: float
    samples: int


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    UNCLEAR = "too few samples to tell"


def wilson(rate: float, samples: int) -> Interval:
    """The Wilson score interval. With no samples, any rate is possible."""
    if not samples:
        return Interval(0.0, 1.0)
    weight = Z * Z / samples
    centre = (rate + weight / 2) / (1 + weight)
    reach = sqrt(weight * rate * (1 - rate) + weight * weight / 4) / (1 + weight)
    return Interval(max(0.0, centre - reach) if rate > 0 else 0.0, min(1.0, centre + reach) if rate < 1 else 1.0)


def difference(new: Rate, old: Rate) -> Interval:
    """Newcombe's interval for `new` minus `old`, which stays sound for few samples and for rates near 0 or 1."""
    ours, theirs, gap = wilson(*new), wilson(*old), new.value - old.value
    return Interval(
        gap - hypot(new.value - ours.low, theirs.high - old.value),
        gap + hypot(ours.high - new.value, old.value - theirs.low),
    )


def compare_rates(new: Rate, old: Rate, *, higher_is_better: bool = True) -> Verdict:
    low, high = difference(new, old)
    if low <= 0 <= high or not (new.samples and old.samples):
        return Verdict.UNCLEAR
    return Verdict.BETTER if (low > 0) == higher_is_better else Verdict.WORSE
