from django.db import transaction

from genes.actions.base import lock_gene, record
from genes.actions.policy import release_suite
from genes.evidence.latest import recount_results
from genes.models import Event, Gene, GeneEvaluation
from genes.models.evaluation import Withdrawal
from skills.access import Actor, Role
from skills.errors import NotFound
from skills.text import required


def find_evaluation(gene: Gene, evaluation_id: str) -> GeneEvaluation:
    if not (evaluation := gene.evaluations.select_related("revision", "withdrawal").filter(pk=evaluation_id).first()):
        raise NotFound(f"evaluation_id: {gene.skill_slug} has no such evaluation.")
    return evaluation


def withdraw_evaluation(*, gene: Gene, evaluation_id: str, reason: str, actor: Actor) -> GeneEvaluation:
    """Stop a mistaken evaluation from counting. Nothing live changes, and doing it twice changes nothing."""
    actor.require(Role.REVIEWER, gene.project_id)
    reason = required(reason)
    with transaction.atomic():
        gene = lock_gene(gene.pk)
        evaluation = find_evaluation(gene, evaluation_id)
        if not hasattr(evaluation, "withdrawal"):
            Withdrawal.objects.create(evaluation=evaluation, reason=reason, withdrawn_by=actor.name)
            recount_results(evaluation.revision_id)
            data = {"evaluation_id": evaluation.pk}
            record(Event.Kind.WITHDRAW, gene, actor, reason, revision=evaluation.revision, data=data)
            release_suite(gene)
    return evaluation
