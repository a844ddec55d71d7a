import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, binomtest, fisher_exact

from genes.evidence.compare import SAME, verdict
from genes.evidence.metrics import METRICS, SUCCESS, find_metric
from genes.evidence.statistics import Rate, Verdict, compare_rates, difference, wilson

trials = st.integers(1, 2000).flatmap(lambda samples: st.tuples(st.integers(0, samples), st.just(samples)))


def rate(passes, samples):
    return Rate(passes / samples, samples)


@given(trials)
def test_the_interval_is_scipys(trial):
    expected = binomtest(*trial).proportion_ci(method="wilson")
    assert wilson(*rate(*trial)) == pytest.approx((expected.low, expected.high), abs=1e-12)


@pytest.mark.parametrize(
    ("new", "old", "published"),
    [
        ((56, 70), (48, 80), (0.0524, 0.3339)),
        ((9, 10), (3, 10), (0.1705, 0.8090)),
        ((0, 10), (0, 20), (-0.1611, 0.2775)),
    ],
)
def test_the_difference_matches_newcombes_examples(new, old, published):
    assert difference(rate(*new), rate(*old)) == pytest.approx(published, abs=1e-4)


@given(trials, trials)
def test_a_verdict_agrees_with_fishers_test_wherever_that_is_clear(new, old):
    found = compare_rates(rate(*new), rate(*old))
    p = fisher_exact([[passes, samples - passes] for passes, samples in (new, old)]).pvalue
    if p < 0.005:
        assert found == (Verdict.BETTER if rate(*new).value > rate(*old).value else Verdict.WORSE)
    if p > 0.5:
        assert found == Verdict.UNCLEAR


@pytest.mark.parametrize(("samples", "truth"), [(10, 0.5), (40, 0.9), (100, 0.7)])
def test_equal_revisions_are_rarely_called_different(samples, truth):
    chance = binom.pmf(range(samples + 1), samples, truth)
    pairs = [(a, b) for a in range(samples + 1) for b in range(samples + 1)]
    wrong = [(a, b) for a, b in pairs if compare_rates(rate(a, samples), rate(b, samples)) != Verdict.UNCLEAR]
    assert sum(chance[a] * chance[b] for a, b in wrong) < 0.06


@pytest.mark.parametrize(
    ("name", "new", "old", "expected"),
    [
        (SUCCESS, (0.95, 100), (0.7, 100), "better"),
        (SUCCESS, (1, 3), (2 / 3, 3), "too few samples to tell"),
        (SUCCESS, (1, 0), (0, 0), "too few samples to tell"),
        (SUCCESS, (0.95, 5000), (0.951, 5000), SAME),
        ("failure_rate", (0.3, 100), (0.05, 100), "worse"),
        ("latency_ms", (900, 50), (1200, 50), "better"),
        ("latency_ms", (1190, 50), (1200, 50), SAME),
        ("cost", (2, 3), (1, 50), "too few samples to tell"),
        ("custom", (2, 50), (1, 50), ""),
    ],
)
def test_verdicts(name, new, old, expected):
    assert verdict(find_metric(name), new, old) == expected


def test_a_rate_is_never_rounded_to_all_or_nothing():
    assert [METRICS[SUCCESS].show(value) for value in (0.9999, 0.0001, 1, 0.875)] == [
        "99.99%",
        "0.01%",
        "100%",
        "87.5%",
    ]
