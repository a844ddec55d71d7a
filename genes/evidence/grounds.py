"""The copy of the evidence that a selection keeps."""

from collections.abc import Sequence
from typing import Any

from genes.evidence.ledger import load_results
from genes.evidence.policies import Recommendation
from genes.evidence.standings import Result
from genes.models import GeneRevision

KEPT = 50
FIELDS = tuple(name for name in Result._fields if name != "revision_id")


def evidence_for(revisions: Sequence[GeneRevision]) -> dict[str, dict[str, Any]]:
    """Each revision's latest result for each suite and submitter's metric, newest first, by revision id."""
    latest: dict[str, dict[tuple[str, ...], Result]] = {revision.pk: {} for revision in revisions}
    for result in reversed(load_results("revision_id", list(latest))):
        measured = result.dataset_ref, result.dataset_version, result.metric_name, result.submitter_key
        latest[result.revision_id].setdefault(measured, result)
    return {
        revision_id: {"evaluations": [{name: getattr(r, name) for name in FIELDS} for r in list(own.values())[:KEPT]]}
        for revision_id, own in latest.items()
    }


def recommended(recommendation: Recommendation) -> dict[str, Any]:
    pick = recommendation.pick
    return {"recommendation": {"revision_id": pick and pick.revision_id, "reasons": recommendation.reasons[:KEPT]}}
