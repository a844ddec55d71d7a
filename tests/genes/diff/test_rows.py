from hypothesis import given, settings
from hypothesis import strategies as st

from genes.diff import lines
from genes.diff.blame import blame
from genes.diff.folds import plan
from genes.diff.headings import Outline
from genes.diff.moves import Move
from genes.diff.rows import lay_out
from genes.diff.text import text_lines

SENTENCES = [
    "Check the tide table before you leave the harbour.\n",
    "Check the tide table before you leave the marina.\n",
    "Record the depth of water at the bar in the log.\n",
    "Tell the coastguard when you expect to be back.\n",
    "出港前请查看潮汐表，并记录水深。\n",
]
PIECES = [*(sentence.encode() for sentence in SENTENCES), b"\n", b"\n", b"\r\n", b"\r", b"\x0c", b"\xff", b"a"]
files = st.lists(st.sampled_from(PIECES), max_size=30).map(b"".join)


def numbered(count, start=0):
    return [f"line {number}\n" for number in range(start, start + count)]


def rebuilt(layout, side):
    indexes = [getattr(row, side) for row in layout.rows]
    return "".join(getattr(layout, side)[i] for i in indexes if i is not None).encode("utf-8", "surrogateescape")


@settings(max_examples=400)
@given(files, files, st.integers(0, 20))
def test_rows_rebuild_each_side_exactly_with_the_fewest_changes(old, new, budget):
    layout = lay_out(text_lines(old), text_lines(new))

    assert (rebuilt(layout, "old"), rebuilt(layout, "new")) == (old, new)
    same = [row for row in layout.rows if not row.changed]
    assert all(layout.old[row.old] == layout.new[row.new] for row in same)
    assert len(same) == lines.count_shared(layout.old, layout.new)

    parts = plan(layout, range(len(layout.rows)), budget)
    assert [index for part in parts for index in part.rows] == list(range(len(layout.rows)))
    assert not any(layout.rows[index].changed for part in parts if part.kind == "fold" for index in part.rows)


def test_lines_break_only_where_git_breaks_them():
    assert text_lines("a\rb\x0cc\u2028d\r\ne".encode()) == ["a\rb\x0cc\u2028d\r\n", "e"]


def test_a_text_too_large_to_align_at_once_is_cut_at_a_shared_line(monkeypatch):
    monkeypatch.setattr(lines, "MAX_ALIGNED_PAIRS", 100)
    old = numbered(200)
    assert len(lines.shared_lines(old, old[150:] + old[:150])) == 150
    assert len(lines.shared_lines(["a\n"] * 200, ["a\n"] * 200)) == 200


def test_an_edited_paragraph_stays_level_with_its_partner_past_an_inserted_one():
    old = [SENTENCES[0], "\n", SENTENCES[2]]
    new = ["Something else entirely.\n", "\n", SENTENCES[1], "\n", SENTENCES[2].replace("log", "book")]
    assert [row[:2] for row in lay_out(old, new).rows] == [(None, 0), (None, 1), (0, 2), (1, 3), (2, 4)]


def test_a_moved_block_is_one_move_with_its_edited_line():
    block = [SENTENCES[2], SENTENCES[0], "\n", SENTENCES[3]]
    edited = [SENTENCES[2], SENTENCES[1], "\n", SENTENCES[3]]
    layout = lay_out(block + numbered(9), numbered(9) + edited)
    assert set(layout.left.values()) == set(layout.arrived.values()) == {Move(0, 9, 4)}


def test_a_short_line_is_no_move():
    assert not lay_out(["```bash\n", *numbered(9)], [*numbered(9), "```bash\n"]).left


def test_folds_keep_three_lines_round_a_change():
    old = numbered(50)
    layout = lay_out(old, [*old[:20], "line twenty\n", *old[21:]])
    assert plan(layout, range(50), 100) == [("fold", range(17)), ("rows", range(17, 24)), ("fold", range(24, 50))]


def test_headings_nest_and_a_hash_in_a_fence_or_the_frontmatter_is_none():
    text = (
        "---\n# note\n---\nintro\n# Tool\n## Usage\n````sh\n```\n# comment\n````\nx\n### Retries ##\nx\n\nC#\n---\nx\n"
    )
    outline = Outline(text_lines(text.encode()))
    labels = [outline.label(index) for index in (1, 3, 10, 12, 16)]
    assert labels == ["Frontmatter", "", "Tool > Usage", "Usage > Retries", "Tool > C#"]


def test_blame_names_the_version_that_last_brought_each_line():
    ancestors = [(3, ["a", "c"]), (2, ["a", "b", "c"]), (1, ["a", "b"])]
    assert blame(4, ["a", "b", "c"], ancestors) == [1, 4, 2]
