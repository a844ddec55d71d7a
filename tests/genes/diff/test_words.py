from itertools import accumulate

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from genes.diff.hidden import find_hidden
from genes.diff.inline import line_html, pair_html
from genes.diff.words import mark_words

PIECES = ["tide", "table", " ", " ", "e", "\u0301", "潮", "汐", "👩‍🔬", "👩‍🚀", "🇫🇷", "🇫🇮", "👍🏽", ".", "\t", "\udcff"]
texts = st.lists(st.sampled_from(PIECES), max_size=20).map("".join)


def marked(old, new):
    return tuple([span.text for span in spans if span.marked] for spans in mark_words(old, new))


@settings(max_examples=300)
@given(texts, texts, texts)
def test_spans_rebuild_the_line_and_never_split_a_grapheme(shared, old, new):
    old, new = f"{shared}{old}{shared}", f"{shared}{new}{shared}"
    for line, spans in zip((old, new), mark_words(old, new) or (), strict=False):
        assert "".join(span.text for span in spans) == line
        assert set(accumulate(len(span.text) for span in spans)) <= {m.end() for m in regex.finditer(r"\X", line)}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Retry three times.", "Retry thrice times.", (["three"], ["thrice"])),
        ("请先查看潮汐表再出港", "请先查看天气表再出港", (["潮汐"], ["天气"])),
        ("Order a cafe now", "Order a cafe\u0301 now", (["cafe"], ["cafe\u0301"])),
        ("Ask the 👩‍🔬 first", "Ask the 👩‍🚀 first", (["👩‍🔬"], ["👩‍🚀"])),
    ],
)
def test_marks_pick_out_the_edit(old, new, expected):
    assert marked(old, new) == expected


def test_unrelated_lines_get_no_word_marks():
    assert mark_words("Check the tide table.", "Ring a coastguard first!") is None


def test_an_edit_deep_in_a_huge_line_is_marked_and_the_rest_is_clipped():
    half = "some words " * 50_000
    _, html = pair_html(f"{half}ebb {half}\n", f"{half}flood {half}\n", more='href="#"')
    assert "<ins>flood</ins>" in html
    assert html.count("more characters") == 2
    assert len(html) < 2_000


@pytest.mark.parametrize("char", "\u200b\u200d\u202e\u2066\u00a0\u00ad\ufeff\u3164\U000e0041\U000e0100\ufe0f\x1b\r")
def test_a_hidden_character_is_shown_by_its_code_point(char):
    html = line_html(f"a{char}b\n")
    assert f"U+{ord(char):04X}" in html
    assert char not in html


@pytest.mark.parametrize("text", ["⚠️ 👩‍🔬 👩🏽‍🚀 ❤️‍🔥 1️⃣", "潮汐\u3000表", "a\tb\r\n", "café"])
def test_ordinary_text_has_no_hidden_characters(text):
    assert not list(find_hidden(text))


def test_tag_characters_are_spelled_out_and_stay_text():
    assert "spelling “&lt;b&gt;go”" in line_html("".join(chr(0xE0000 + ord(char)) for char in "<b>go"))


def test_a_byte_that_is_not_utf8_is_shown():
    assert ">0xE9</mark>" in line_html("caf\udce9\n")


@pytest.mark.parametrize(
    ("new", "shown"),
    [
        ("word  \n", '<ins><span class="dv-space">  </span></ins>'),
        ("\tword\n", '<ins><span class="dv-tab">\t</span></ins>'),
        ("word\r\n", ">CRLF</ins>"),
        ("word", ">no newline at end of file</ins>"),
    ],
)
def test_a_change_of_white_space_is_visible(new, shown):
    assert shown in pair_html("word\n", new)[1]
