"""Inputs that once crashed or stalled a reader."""

import pytest

from genes.importers.read import read_report
from skills.errors import Invalid


def test_a_long_run_of_digits_is_refused_without_backtracking():
    with pytest.raises(Invalid, match="must be a number"):
        read_report(b"name,score\na," + b"1" * 200_000 + b"x\n")


def test_an_index_too_long_to_print_is_refused():
    with pytest.raises(Invalid, match="testIdx"):
        read_report(b'{"results": {"results": [{"success": false, "testIdx": %b}]}}' % (b"9" * 4300))
