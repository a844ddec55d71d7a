"""The copy of the evidence that a selection keeps."""

from collections.abc import Sequence
from typing import Any

from genes.evidence.ledger import load_results
from genes.evidence.policies import Recommendation
from genes.evidence.standings import Result
from genes.models import GeneRevision

KEPT = 50
FIELDS = tuple(name for name in Result._fields if name not in ("revision_id", "gene_id", "first_id", "ever_failed"))


def evidence_for(revisions: Sequence[GeneRevision]) -> dict[str, dict[str, Any]]:
    """Each revision's latest result for each suite and submitter's metric, newest first, by revision id."""
    found: dict[str, list[dict[str, Any]]] = {revision.pk: [] for revision in revisions}
    for result in reversed(load_results("revision_id", list(found))):
        found[result.revision_id].append({name: getattr(result, name) for name in FIELDS})
    return {revision_id: {"evaluations": own[:KEPT]} for revision_id, own in found.items()}


def recommended(recommendation: Recommendation) -> dict[str, Any]:
    pick = recommendation.pick
    return {"recommendation": {"revision_id": pick and pick.revision_id, "reasons": recommendation.reasons[:KEPT]}}
