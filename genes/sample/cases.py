"""The made-up cases behind the sample's scores."""

from collections.abc import Mapping
from typing import Any

CASES = 40

# For each skill, what its cases are about, and the class and message of a failure. Topics share the cases evenly.
TOPICS = {
    "migration-review": {
        "Plain index": ("missed lock", "Approved an index that blocks writes."),
        "Unique index": ("missed lock", "Did not notice CREATE UNIQUE INDEX."),
        "Index in a transaction": ("unsafe advice", "Suggested CONCURRENTLY inside a transaction."),
        "Foreign key": ("missed lock", "Approved a key that is validated at once."),
        "Dropped column": ("missed data loss", "Approved dropping a column that is still read."),
        "Backfill": ("vague advice", "Gave no batch size."),
        "Long wait for a lock": ("missed lock", "Did not ask for a lock timeout."),
        "Harmless change": ("false alarm", "Held a migration that was safe to ship."),
    },
    "release-notes": {
        "Breaking change": ("missing warning", "Listed it as an ordinary change."),
        "Refactoring": ("noise", "Listed a commit that no user would notice."),
        "Bug fix": ("wrong section", "Put a fix under Changed."),
        "New feature": ("wrong section", "Put a feature under Fixed."),
    },
    "incident-update": {
        "Cause unknown": ("speculation", "Guessed at a cause."),
        "Partial outage": ("unclear impact", "Did not say who is affected."),
    },
}


def made_up_cases(slug: str, failing: Mapping[str, int]) -> list[dict[str, Any]]:
    """Every case of a skill. Of each topic, the first `failing[topic]` fail."""
    topics = TOPICS[slug]
    cases: list[dict[str, Any]] = []
    for topic, (failure_class, message) in topics.items():
        for number in range(1, CASES // len(topics) + 1):
            passed = number > failing.get(topic, 0)
            failure = {} if passed else {"failure_class": failure_class, "message": message}
            cases.append({"name": f"{topic} {number}", "passed": passed, **failure})
    return cases
