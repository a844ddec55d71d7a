from typing import Any

from genes.actions.base import require_own
from genes.models import Gene, GeneEvaluation, GeneRevision
from skills.access import Actor, Role


def record_evaluation(*, gene: Gene, revision: GeneRevision, actor: Actor, **fields: Any) -> GeneEvaluation:
    """Record one metric's result. `fields` are GeneEvaluation's."""
    actor.require(Role.EDITOR, gene.project_id)
    require_own(gene, revision)
    if fields.get("passed") is None and fields.get("threshold") is not None:
        fields["passed"] = fields["score"] >= fields["threshold"]
    return GeneEvaluation.objects.create(
        gene=gene, revision=revision, submitted_by=actor.name, submitter_key=actor.key, **fields
    )
