"""Checks that the stored content is intact and that every promise about it holds. Only reads."""

from collections.abc import Callable, Iterator

from django.db import DatabaseError

from genes.verify import content, database, experiments, history, live

CHECKS: dict[str, Callable[[], Iterator[str]]] = {
    "database file": database.check_file,
    "guards": database.check_guards,
    "references": database.check_references,
    "blobs": content.check_blobs,
    "purges": content.check_purges,
    "snapshots": content.check_snapshots,
    "git ids": content.check_git_ids,
    "revisions": history.check_revisions,
    "evaluations": history.check_evaluations,
    "latest results": history.check_latest_results,
    "selections": history.check_selections,
    "genes": live.check_genes,
    "review queue": live.check_waiting,
    "live skills": live.check_skills,
    "experiments": experiments.check_experiments,
    "outcomes": experiments.check_outcomes,
}


def find_faults(on_check: Callable[[str], object] = lambda name: None) -> Iterator[str]:
    """Each check compares changeable rows within one query, so a running server causes no false alarm."""
    for name, check in CHECKS.items():
        on_check(name)
        try:
            yield from check()
        except (DatabaseError, TypeError, ValueError) as error:
            yield f"Could not finish checking the {name}, which suggests damage: {error}"
