from hypothesis import given
from hypothesis import strategies as st

from genes.evidence.cases import changed_cases, failure_classes
from genes.evidence.chart import BOTTOM, MOST_POINTS, TOP, draw
from genes.evidence.standings import Result

numbers = st.floats(allow_nan=False, allow_infinity=False)


def result(name, score, threshold=None, samples=None):
    return Result("e", "r", "", "", name, "", score, threshold, None, samples, None, None, None, "")


@given(
    st.lists(st.builds(result, st.just("custom"), numbers, st.none() | numbers), min_size=1, max_size=4)
    | st.lists(st.builds(result, st.just("cost"), numbers.map(abs)), min_size=1, max_size=4)
    | st.lists(
        st.builds(result, st.just("stability"), st.floats(0, 1), st.floats(0, 1), st.integers(0, 99)), min_size=1
    )
)
def test_any_scores_land_inside_the_chart(results):
    chart = draw(list(enumerate(results)), keep=())
    assert 2 <= len(chart.ticks) <= 8
    assert all(TOP <= point.high <= point.y <= point.low <= BOTTOM for point in chart.points)


def test_a_long_history_keeps_the_marked_revisions_and_the_newest():
    chart = draw([(version, result("cost", version)) for version in range(1, 501)], keep={3})
    assert [point.version for point in chart.points] == [3, *range(502 - MOST_POINTS, 501)]


def cases(*outcomes):
    return {"cases": [{"name": name, "passed": passed, "failure_class": "slow"} for name, passed in outcomes]}


def test_cases_are_matched_by_name_and_a_repeat_must_pass_every_time():
    old = cases(("a", True), ("b", False), ("dropped", False))
    new = cases(("b", True), ("a", False), ("a", True), ("added", False))
    assert [[case.name for case in group] for group in changed_cases(old, new)] == [["a"], ["b"], ["dropped"]]
    assert failure_classes(new) == {"slow": 2}


@given(
    st.recursive(
        st.none() | st.integers(max_value=0) | st.text(),
        lambda inner: (
            st.lists(inner) | st.dictionaries(st.sampled_from(["cases", "failure_classes", "name", "passed"]), inner)
        ),
    )
)
def test_details_of_another_shape_are_left_unread(details):
    assert (changed_cases(details, details), failure_classes(details)) == (([], [], []), {})
