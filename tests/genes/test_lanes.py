from hypothesis import given
from hypothesis import strategies as st

from genes.lanes import lay_out


@st.composite
def graphs(draw):
    size = draw(st.integers(1, 25))
    parents = {v: draw(st.lists(st.integers(1, v - 1), max_size=2, unique=True)) for v in range(2, size + 1)}
    return sorted({1: [], **parents}.items(), reverse=True)


@given(graphs())
def test_following_each_line_down_leads_to_the_parent(nodes):
    rows = lay_out(nodes)
    for index, ((_, parents), row) in enumerate(zip(nodes, rows, strict=True)):
        assert row.lane not in row.passing
        for parent, lane in zip(parents, row.leaving, strict=True):
            end = next(below for below in range(index + 1, len(rows)) if lane not in rows[below].passing)
            assert (nodes[end][0], lane in rows[end].arriving) == (parent, True)


def test_a_straight_history_keeps_to_one_lane():
    assert {row.lane for row in lay_out([(3, [2]), (2, [1]), (1, [])])} == {0}


def test_many_siblings_take_two_lanes():
    assert {row.lane for row in lay_out([*((v, [1]) for v in range(100, 1, -1)), (1, [])])} == {0, 1}


def test_a_line_from_a_newer_page_arrives_at_its_parent():
    assert lay_out([(2, [1]), (1, [])], awaited=[2])[0].arriving == [0]
