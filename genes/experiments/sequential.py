"""Tests that stay valid however often anyone looks, and whenever they stop.

Each divides the data's likelihood, averaged over a prior, by its likelihood under a claim. While the claim is true
that ratio is a martingale with mean 1, so by Ville's inequality it ever reaches 1/a with probability at most a
(Robbins 1970, "Statistical methods related to the law of the iterated logarithm").
"""

from collections.abc import Sequence
from math import comb, lgamma, log
from typing import NamedTuple

FALSE_WINNERS = 0.05
FALSE_WARNINGS = 0.001
# How many subjects' worth of belief the test of the split puts in the weights.
SPLIT_PRIOR = 20


class Count(NamedTuple):
    samples: int
    successes: int

    @property
    def rate(self) -> float:
        return self.successes / self.samples if self.samples else 0.0

    @property
    def both(self) -> tuple[int, int]:
        return self.successes, self.samples - self.successes


def log_mixture(counts: Sequence[int], prior: Sequence[float]) -> float:
    """The log likelihood of one sequence with these counts, averaged over a Dirichlet prior."""
    gained = sum(lgamma(count + weight) - lgamma(weight) for count, weight in zip(counts, prior, strict=True))
    return gained + lgamma(sum(prior)) - lgamma(sum(prior) + sum(counts))


def log_likelihood(counts: Sequence[int], shares: Sequence[float]) -> float:
    return sum(count * log(share) for count, share in zip(counts, shares, strict=True) if count)


def log_evidence(arm: Count, other: Count) -> float:
    """Against the claim that `arm` is no better than `other`.

    Of all the rates that the claim allows, the pooled one fits best, so this never exceeds the true rates' ratio.
    """
    if not other.samples or arm.rate <= other.rate:
        return 0.0
    pooled = Count(arm.samples + other.samples, arm.successes + other.successes)
    mixture = log_mixture(arm.both, (1, 1)) + log_mixture(other.both, (1, 1))
    return mixture - log_likelihood(pooled.both, (pooled.rate, 1 - pooled.rate))


def leader(arms: Sequence[Count]) -> int:
    return max(range(len(arms)), key=lambda position: arms[position].rate)


def winner(arms: Sequence[Count]) -> int | None:
    """The arm that beats every other. A false one needs an error in one of the pairs that hold the truly best arm."""
    return leader(arms) if len(_beaten(arms, pairs=len(arms) - 1)) == len(arms) - 1 else None


def behind(arms: Sequence[Count]) -> list[int]:
    """The arms that the leader clearly beats. Any pair could be in error here, so the bar is higher."""
    return _beaten(arms, pairs=comb(len(arms), 2))


def _beaten(arms: Sequence[Count], pairs: int) -> list[int]:
    best, bar = arms[leader(arms)], log(pairs / FALSE_WINNERS)
    return [position for position, other in enumerate(arms) if log_evidence(best, other) >= bar]


def shares_of(weights: Sequence[float]) -> list[float]:
    return [weight / sum(weights) for weight in weights]


def split_is_off(samples: Sequence[int], weights: Sequence[float]) -> bool:
    """Lindon and Malek 2022, "Anytime-valid inference for multinomial count data"."""
    shares = shares_of(weights)
    mixture = log_mixture(samples, [SPLIT_PRIOR * share for share in shares])
    return mixture - log_likelihood(samples, shares) >= -log(FALSE_WARNINGS)
