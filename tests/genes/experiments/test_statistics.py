import random
from datetime import UTC
from itertools import pairwise, product
from math import exp, log

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genes.experiments.chart import HEIGHT, LABEL_GAP, draw
from genes.experiments.sequential import Count, log_evidence, log_likelihood, log_mixture, split_is_off, winner
from genes.experiments.timeline import MOST_MOMENTS, extended
from genes.experiments.verdict import judge

counts = st.integers(0, 10**7).flatmap(lambda samples: st.builds(Count, st.just(samples), st.integers(0, samples)))


def test_the_mixture_is_the_beta_integral():
    steps = 10_000
    area = sum(p**7 * (1 - p) ** 3 for p in ((step + 0.5) / steps for step in range(steps))) / steps

    assert log_mixture((7, 3), (1, 1)) == pytest.approx(log(area))


@given(st.integers(0, 500), st.integers(0, 500), st.floats(0.01, 0.99), st.sampled_from([(1, 1), (2, 18)]))
def test_the_ratio_is_a_martingale(wins, losses, rate, prior):
    def ratio(*both):
        return log_mixture(both, prior) - log_likelihood(both, (rate, 1 - rate))

    now = ratio(wins, losses)

    assert rate * exp(ratio(wins + 1, losses) - now) + (1 - rate) * exp(ratio(wins, losses + 1) - now) == pytest.approx(
        1
    )


@pytest.mark.parametrize("rate", [0.05, 0.5, 0.8])
def test_the_exact_chance_of_a_false_winner_with_a_look_after_every_pair(rate):
    undecided = {(0, 0): 1.0}
    for samples in range(1, 41):
        following = {}
        for ((a, b), chance), (x, y) in product(undecided.items(), product((0, 1), repeat=2)):
            step = rate ** (x + y) * (1 - rate) ** (2 - x - y)
            following[a + x, b + y] = following.get((a + x, b + y), 0) + chance * step
        undecided = {key: p for key, p in following.items() if winner([Count(samples, wins) for wins in key]) is None}

    assert 0.95 < sum(undecided.values()) < 1


@given(counts, counts)
def test_evidence_points_one_way_at_most(one, other):
    assert min(log_evidence(one, other), log_evidence(other, one)) <= 0


@pytest.mark.parametrize(
    ("arms", "words"),
    [
        ([(0, 0), (0, 0)], "No winner yet. No subject has reported an outcome so far."),
        ([(9, 9), (0, 0)], "No winner yet. No subject of v2 has reported an outcome so far."),
        ([(3, 0), (3, 3)], "No winner yet. v2 leads v1, 100% to 0%, but that could be chance."),
        ([(200, 120), (200, 170)], "v2 wins. It succeeds for 85% of subjects, against 60% with v1. That is more than"),
        ([(200, 170), (200, 170), (200, 90)], "No winner yet. v1 and v2 are level at 85%. v3 is clearly behind."),
        ([(200, 120), (600, 510)], "But the split is off, so this may be biased."),
    ],
)
def test_the_verdict_in_words(arms, words):
    assert words in str(
        judge(["v1", "v2", "v3"][: len(arms)], [Count(*arm) for arm in arms], [1] * len(arms), running=True)
    )


def test_the_split_is_judged_by_the_weights():
    assert not split_is_off([0, 0], [1, 1])
    assert not split_is_off([7, 1], [1, 1])
    assert not split_is_off([905, 95], [9, 1])
    assert split_is_off([800, 200], [9, 1])
    assert split_is_off([51_000, 49_000], [1, 1])


def test_the_timeline_stays_small_and_evenly_spread():
    timeline, generator, now = [], random.Random(1), 0
    for step in range(2000):
        now += generator.random()
        timeline = extended(timeline, now, [Count(step + 1, step)])

    assert len(timeline) == MOST_MOMENTS
    assert (timeline[0][1], timeline[-1][1]) == ([[1, 0]], [[2000, 1999]])
    assert max(later[0] - earlier[0] for earlier, later in pairwise(timeline)) < 3 * now / MOST_MOMENTS


@given(
    st.lists(counts, min_size=2, max_size=10).filter(lambda arms: any(arm.samples for arm in arms)),
    st.integers(0, 10**7),
)
def test_the_chart_holds_every_arm_with_its_label_clear(arms, span):
    chart = draw(extended(extended([], 1e9, arms), 1e9 + span, arms), ["v"] * len(arms), UTC)

    assert len(chart.lines) == sum(bool(arm.samples) for arm in arms)
    assert all(0 <= line.y <= HEIGHT and 0 <= line.label_y <= HEIGHT for line in chart.lines)
    assert all(b - a > LABEL_GAP - 0.2 for a, b in pairwise(sorted(line.label_y for line in chart.lines)))
