import json
import os
import subprocess
from pathlib import Path

import pytest

from genes.runner.cases import CASES_FILE, cases_hash, read_cases, without_answers
from skills.errors import Invalid
from tests.factories import as_files

CASE = {"id": 1, "prompt": "High water?", "expectations": ["Names the port"]}
BUNDLE = Path(os.environ.get("SKILLGENE_HISTORIES", "missing"), "marketingskills.bundle")


def cases(*entries, **files):
    return read_cases(as_files({CASES_FILE: json.dumps({"evals": entries}), **files}))


def test_assertions_or_an_expected_output_stand_in_for_expectations():
    assert cases({"id": 1, "prompt": "High water?", "assertions": ["Names the port"]}) == cases(CASE)
    assert cases({"prompt": "High water?", "expected_output": "Names the port"})[0][3] == cases(CASE)[0][3]


def test_the_hash_follows_the_cases_and_their_inputs_but_not_their_order():
    other = CASE | {"id": 2, "files": ["table"]}
    original = cases_hash(cases(CASE, other, table="1"))

    assert cases_hash(cases(other, CASE, table="1")) == original
    assert cases_hash(cases(CASE, other, table="2")) != original
    assert cases_hash(cases(CASE | {"expectations": ["Anything"]}, other, table="1")) != original


def test_answers_are_hidden_wherever_they_were_moved():
    files = {CASES_FILE: "[]", "evals/golden.txt": "4 m", "copy.txt": "[]", "tests/Evals.json": "{}", "SKILL.md": "x"}

    assert list(without_answers(as_files(files))) == ["SKILL.md"]


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (["x"], "must be an object"),
        ([CASE, CASE], "more than one case"),
        ([CASE | {"prompt": " "}], "needs a prompt"),
        ([CASE | {"prompt": "\0"}], "NUL"),
        ([CASE | {"expectations": []}], "needs expectations"),
        ([CASE | {"expectations": [{"contains": ""}]}], "an expectation is"),
        ([CASE | {"files": ["../secret"]}], "has no file"),
        ([CASE | {"files": ["evals.json"]}], "holds the expected answers"),
    ],
)
def test_unusable_cases_say_why(entries, message):
    with pytest.raises(Invalid, match=message):
        cases(*entries)


@pytest.mark.skipif(not BUNDLE.exists(), reason="SKILLGENE_HISTORIES does not hold marketingskills.bundle")
def test_real_files(tmp_path):
    subprocess.run(["git", "clone", "--quiet", BUNDLE, tmp_path], check=True)
    files = [path.read_bytes() for path in tmp_path.glob(f"**/{CASES_FILE}")]

    counts = [len(read_cases(as_files({CASES_FILE: data}))) for data in files]

    assert files
    assert counts == [len(json.loads(data)["evals"]) for data in files]
