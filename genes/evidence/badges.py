from collections.abc import Sequence
from typing import NamedTuple

from genes.models import GeneEvaluation, GeneRevision


class Badge(NamedTuple):
    label: str
    title: str
    tone: str


def badges(revisions: Sequence[GeneRevision]) -> dict[str, list[Badge]]:
    """Each revision's latest result in a few characters, by revision id."""
    results = GeneEvaluation.objects.filter(revision__in=revisions).defer("result_json").order_by("evaluated_at")
    marks = {True: ("passed", "ok"), False: ("failed", "bad"), None: ("scored", "")}
    return {
        result.revision_id: [Badge(f"{marks[result.passed][0]} {result.score:g}", str(result), marks[result.passed][1])]
        for result in results
    }
