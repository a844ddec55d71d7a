import pytest

from genes.merge.ancestry import Blend, find_base
from genes.merge.conflicts import Cause, Take, Typed
from genes.merge.folders import merge_folders
from genes.merge.naming import renamed
from skills.errors import Invalid
from skills.folders import EXECUTABLE, SYMLINK, File
from tests.factories import as_files

TEXT = "".join(f"line {number}\n" for number in range(8))
TOP, END = TEXT.replace("line 0", "top"), TEXT.replace("line 7", "end")
BOTH = TOP.replace("line 7", "end")


def merged(*folders):
    return merge_folders(*map(as_files, folders))


def settled(merge, answer):
    return merge.folder(lambda conflict: conflict.settle(answer))


def crlf(text):
    return text.replace("\n", "\r\n")


CLEAN = {
    "edits far apart": ({"a": TEXT}, {"a": TOP}, {"a": END}, {"a": BOTH}),
    "the same file added twice": ({}, {"a": TOP}, {"a": TOP}, {"a": TOP}),
    "deleted twice": ({"a": TEXT}, {}, {}, {}),
    "moved and edited": ({"a": TEXT}, {"d/b": TOP}, {"a": END}, {"d/b": BOTH}),
    "moved into a folder of its own name": ({"a": TEXT}, {"a/b": TEXT}, {"a": END}, {"a/b": END}),
    "moved and copied": ({"a": TEXT}, {"b": TEXT}, {"a": TEXT, "b": TEXT}, {"b": TEXT}),
    "a mode and a binary edit": (
        {"a": b"\0"},
        {"a": File(b"\0", EXECUTABLE)},
        {"a": b"\0\1"},
        {"a": File(b"\0\1", EXECUTABLE)},
    ),
    "CRLF": ({"a": crlf(TEXT)}, {"a": crlf(TOP)}, {"a": crlf(END)}, {"a": crlf(BOTH)}),
    "saved as CRLF with a BOM": ({"a": TEXT}, {"a": TOP}, {"a": "\ufeff" + crlf(END)}, {"a": "\ufeff" + crlf(BOTH)}),
    "no final newline": ({"a": TEXT[:-1]}, {"a": TOP[:-1]}, {"a": END[:-1]}, {"a": BOTH[:-1]}),
    "not UTF-8": tuple({"a": b"\xe9\n" + text.encode()} for text in (TEXT, TOP, END, BOTH)),
    "markers as content": tuple({"a": f"<<<<<<< ours\n=======\n{text}"} for text in (TEXT, TOP, END, BOTH)),
}
CONFLICTING = {
    "the same line": (Cause.LINES, {"a": TEXT}, {"a": TOP}, {"a": TEXT.replace("line 0", "other")}),
    "added twice": (Cause.LINES, {}, {"a": "one\n"}, {"a": "two"}),
    "added with two modes": (Cause.MODE, {}, {"a": "x"}, {"a": File(b"x", EXECUTABLE)}),
    "deleted and edited": (Cause.DELETED, {"a": TEXT}, {}, {"a": END}),
    "moved and deleted": (Cause.DELETED, {"a": TEXT}, {"b": TEXT}, {}),
    "moved apart": (Cause.NAME, {"a": TEXT}, {"b": TEXT}, {"c": TEXT}),
    "moved onto an added file": (Cause.PLACE, {"a": TEXT}, {"b": TEXT}, {"a": TEXT, "b": "other"}),
    "a file and a folder": (Cause.PLACE, {}, {"a": "x"}, {"a/b": "y", "a/c/d": "z"}),
    "edited, and replaced by a folder": (Cause.PLACE, {"a": TEXT}, {"a": TOP}, {"a/b": "y"}),
    "binary": (Cause.WHOLE, {"a": b"\0"}, {"a": b"\0\1"}, {"a": b"\0\2"}),
    "links": (Cause.WHOLE, *({"a": File(target, SYMLINK)} for target in (b"x", b"y", b"z"))),
    "a link and an edit": (Cause.WHOLE, {"a": "x"}, {"a": File(b"x", SYMLINK)}, {"a": "y"}),
}


@pytest.mark.parametrize("case", CLEAN)
def test_changes_that_fit_together(case):
    base, ours, theirs, expected = CLEAN[case]

    for merge in (merged(base, ours, theirs), merged(base, theirs, ours)):
        assert merge.conflicts == []
        assert settled(merge, None) == as_files(expected)


@pytest.mark.parametrize("case", CONFLICTING)
def test_a_conflict_can_be_settled_for_either_side(case):
    cause, base, ours, theirs = CONFLICTING[case]
    merge = merged(base, ours, theirs)

    assert [conflict.cause for conflict in merge.conflicts] == [cause]
    assert settled(merge, Take.OURS) == as_files(ours)
    assert settled(merge, Take.THEIRS) == as_files(theirs)


@pytest.mark.parametrize(
    ("answer", "tail", "expected"),
    [
        (Take.BOTH, "", "a\r\nours\r\ntheirs"),
        (Take.BOTH, "\r\nz", "a\r\nours\r\ntheirs\r\nz"),
        (Typed("x\ny"), "", "a\r\nx\r\ny"),
        (Typed("x\r\ny"), "\r\nz", "a\r\nx\r\ny\r\nz"),
        (Typed("x"), "\r\n", "a\r\nx\r\n"),
        (Typed(""), "\r\nz", "a\r\nz"),
    ],
)
def test_an_answer_keeps_the_files_line_endings_and_bom(answer, tail, expected):
    merge = merged(*({"f": f"\ufeffa\r\n{word}{tail}"} for word in ("base", "ours", "theirs")))

    assert settled(merge, answer) == as_files({"f": "\ufeff" + expected})


@pytest.mark.parametrize("marker", ["<<<<<<< HEAD", "=======", ">>>>>>> theirs", "||||||| base", "<<<<<<<"])
def test_a_marker_can_be_typed_only_where_the_file_already_shows_it(marker):
    def typed_into(head):
        merge = merged(*({"f": f"{head}\n{word}\n"} for word in ("base", "ours", "theirs")))
        return settled(merge, Typed(f"x\r\n{marker}\r\n"))["f"].data.decode()

    assert typed_into(marker) == f"{marker}\nx\n{marker}\n"
    with pytest.raises(Invalid, match="conflict marker"):
        typed_into("plain")


def test_binary_files_cannot_be_joined_or_typed():
    merge = merged(*CONFLICTING["binary"][1:])

    for answer in (Take.BOTH, Typed("x")):
        with pytest.raises(Invalid, match="one side or the other"):
            settled(merge, answer)


def test_a_criss_cross_has_both_ancestors_as_its_base():
    parents = {"root": [], "a": ["root"], "b": ["root"], "ab": ["a", "b"], "ba": ["b", "a"], "alone": []}

    assert find_base(parents, ["ab"], ["ba"]) == Blend("root", "a", "b")
    assert find_base(parents, ["ab"], ["alone"]) is None


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("\ufeff---\r\nname: old\r\n---\r\nname: old", "\ufeff---\r\nname: new\r\n---\r\nname: old"),
        ("---\nmetadata:\n  name: old\n'name': 'old'\n---\n", "---\nmetadata:\n  name: old\n'name': new\n---\n"),
        ("---\nname: >-\n  old\ndescription: d\n---\n", "---\nname: new\ndescription: d\n---\n"),
        ("---\n{name: old, description: d}\n---\n", "---\n{name: new, description: d}\n---\n"),
        ("---\ndescription: d\n---\nname: old\n", "---\ndescription: d\n---\nname: old\n"),
    ],
)
def test_renaming_changes_only_the_name(before, after):
    assert renamed(as_files({"SKILL.md": before}), "new") == as_files({"SKILL.md": after})
