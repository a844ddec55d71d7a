import pytest

from genes.evolver import scripts
from genes.evolver.constraints import breaches, checkable
from tests.factories import as_files

SCRIPT = "scripts/main.py"


@pytest.mark.parametrize(
    ("constraint", "kept", "broken"),
    [
        ("Only Python's standard library", "import json, helper", "import requests"),
        ("Use only the standard library.", "import os.path", "from yaml import safe_load"),
        ("只能用 Python 标准库", "import json", "import numpy as np"),
        ("Do not use `eval()`", "literal_eval('1')  # no eval", "eval('1')"),
        ("不要使用 `re`", "print('more')", "import re as r"),
        ('No "json"', scripts.complete("def solve(n): return n", [["1"]]), "import json\njson.dumps(1)"),
        ("Use `sorted`", "print(sorted([2, 1]))", "print([1, 2])  # sorted"),
    ],
)
def test_a_constraint_tells_scripts_apart(constraint, kept, broken):
    def faults(code):
        return list(breaches([constraint], as_files({SCRIPT: code, "scripts/helper.py": ""}), {}, SCRIPT))

    assert checkable([constraint], SCRIPT) == [constraint]
    assert (len(faults(kept)), len(faults(broken))) == (0, 1)


@pytest.mark.parametrize(
    ("constraint", "script"),
    [
        ("Do not use loops", SCRIPT),
        ("Use `c * 9 / 5 + 32`", SCRIPT),
        ("Use `sorted` unless the list is empty", SCRIPT),
        ("Only the standard library and numpy", SCRIPT),
        ("Only the standard library", "scripts/main.js"),
        ("Do not use `sudo`", ""),
    ],
)
def test_a_constraint_whose_meaning_is_in_doubt_is_not_claimed_as_checked(constraint, script):
    assert checkable([constraint], script) == []
