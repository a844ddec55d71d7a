import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills.errors import Invalid
from skills.tables import csv_rows, decode, is_json, json_rows

COLUMNS = ["slug", "repo_id"]


def read(text):
    return list((json_rows if is_json(text) else csv_rows)(text, COLUMNS))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_csv_as_spreadsheets_save_it(separator, encoding):
    text = 'Skills\r\n\r\n"Slug", Repo ID ,note,\r\n茶,"two\nlines",x,\r\n,,,\r\nb\r\n'.replace(",", separator)
    assert read(decode(text.encode(encoding))) == [
        (4, {"slug": "茶", "repo_id": "two\nlines", "note": "x"}),
        (7, {"slug": "b", "repo_id": "", "note": ""}),
    ]


@pytest.mark.parametrize(
    "text",
    [
        '[\n{"slug": "a"},\n\n{"repoId":\n1}\n]',
        '\r\n{"slug": "a"}\r\n\r\n{"REPO_ID": 1}',
        '{"project_skill": [\n{"slug": "a"}\n,\n{"repo_id": 1}]}',
    ],
)
def test_json_rows_know_their_lines(text):
    assert read(text) == [(2, {"slug": "a"}), (4, {"repo_id": 1})]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("a,b\n1,2", "Line 1: this is neither JSON nor CSV"),
        ("slug,Slug\n1,2", "Line 1: the column “slug” appears more than once"),
        ('slug,repo_id\n"a\nb",1\nc,d,e', "Line 4: 3 cells"),
        ('slug,repo_id\na,1\nb,"cut\noff', "Line 3: a quoted cell"),
        ('{"slug": "a"}\n{"slug": }', "Line 2: not valid JSON"),
        ('[{"slug": "a"},\n3]', "Line 2: a row must be a JSON object"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_faults_name_their_line(text, error):
    with pytest.raises(Invalid, match=error):
        read(text)


def test_spaces_after_separators_follow_the_header():
    assert read('slug, repo_id\na, "b, c"')[0].values["repo_id"] == "b, c"
    assert read("slug,repo_id\na, b")[0].values["repo_id"] == " b"


def test_other_encodings_are_refused_rather_than_guessed():
    with pytest.raises(Invalid, match="Line 2: the file is not UTF-8"):
        decode("slug\ncafé".encode("cp1252"))


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text('ab ,;|\t"\r\n\u2028\\')), st.sampled_from(",;\t|"))
def test_cells_survive_exactly(cells, separator):
    file = io.StringIO(newline="")
    csv.writer(file, delimiter=separator).writerows([COLUMNS, *(["a", cell] for cell in cells)])
    assert [row.values["repo_id"] for row in read(file.getvalue())] == cells
