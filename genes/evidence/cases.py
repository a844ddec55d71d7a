"""The two keys of `result_json` that Skillgene reads. Both are optional, and any other key is kept as it is.

    {"cases": [{"name": "spring tide", "passed": false, "failure_class": "wrong output", "message": "Said 4.1 m"}],
     "failure_classes": {"wrong output": 1}}

A case's `name` matches it across revisions; one that was run several times passes if every run did. Without
`failure_classes`, the failed cases' own classes are counted.
"""

from collections import Counter
from typing import Any, NamedTuple


class Case(NamedTuple):
    name: str
    passed: bool
    failure_class: str = ""
    message: str = ""


class Changes(NamedTuple):
    failing: list[Case]
    passing: list[Case]
    missing: list[Case]  # Run on the old revision alone.


def read_cases(details: Any) -> list[Case]:
    entries = details.get("cases") if isinstance(details, dict) else None
    return [
        Case(str(each["name"]), each["passed"], str(each.get("failure_class") or ""), str(each.get("message") or ""))
        for each in (entries if isinstance(entries, list) else [])
        if isinstance(each, dict) and "name" in each and isinstance(each.get("passed"), bool)
    ]


def failure_classes(details: Any) -> Counter[str]:
    stated = details.get("failure_classes") if isinstance(details, dict) else None
    if stated and isinstance(stated, dict):
        return Counter({name: count for name, count in stated.items() if type(count) is int and count > 0})
    return Counter(case.failure_class for case in read_cases(details) if case.failure_class and not case.passed)


def changed_cases(old_details: Any, new_details: Any) -> Changes:
    old, new = _by_name(old_details), _by_name(new_details)
    flipped = [case for name, case in new.items() if name in old and old[name].passed != case.passed]
    return Changes(
        failing=[case for case in flipped if not case.passed],
        passing=[case for case in flipped if case.passed],
        missing=[case for name, case in old.items() if new and name not in new],
    )


def _by_name(details: Any) -> dict[str, Case]:
    cases = read_cases(details)
    return {case.name: case for case in cases} | {case.name: case for case in cases if not case.passed}
