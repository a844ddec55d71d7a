from typing import Any

from django.db import transaction
from django.utils import timezone

from genes.actions.base import lock_gene, record, update_gene
from genes.evidence.metrics import SUCCESS
from genes.models import Event, Gene, GeneExperiment, GeneRevision, GeneVariant
from genes.results import ArmResult, Result, find_experiment, result_of
from skills.access import Actor, Role
from skills.errors import Conflict
from skills.live import count_decision
from skills.models import Arm
from skills.text import required


def stop_experiment(*, gene: Gene, experiment_id: str, reason: str, actor: Actor) -> GeneExperiment:
    """Every subject gets the live revision again. The winner, if there is one, is not selected."""
    actor.require(Role.REVIEWER, gene.project_id)
    reason = required(reason)
    with transaction.atomic():
        gene = lock_gene(gene.pk)
        if gene.experiment_id != experiment_id:
            stopped = find_experiment(gene, experiment_id)
            raise Conflict(f"{stopped.stopped_by} has already stopped this experiment ({stopped.stop_reason!r}).")
        return conclude(gene, reason, actor)


def end_any_experiment(gene: Gene, cause: str, actor: Actor) -> None:
    """For another decision on a locked gene, which an experiment cannot outlast."""
    if gene.experiment_id:
        conclude(gene, f"Ended because {cause}.", actor)


def require_no_experiment(gene: Gene) -> None:
    """For a selection that nobody confirmed for this gene alone."""
    if gene.experiment:
        raise Conflict(f"Selecting it would end the experiment {gene.experiment.name!r}. Decide on it separately.")


def require_no_arm(gene: Gene, revision: GeneRevision) -> None:
    if gene.experiment and GeneVariant.objects.filter(experiment=gene.experiment, revision=revision).exists():
        raise Conflict(f"v{revision.version} is an arm of {gene.experiment.name!r}. Stop that experiment first.")


def conclude(gene: Gene, reason: str, actor: Actor) -> GeneExperiment:
    # An evaluation can lead to a selection, and a selection leads here.
    from genes.actions.evaluate import record_evaluations

    experiment = find_experiment(gene, gene.experiment_id or "")
    experiment.stopped_at, experiment.stopped_by, experiment.stop_reason = timezone.now(), actor.name, reason
    experiment.save(update_fields=["stopped_at", "stopped_by", "stop_reason"])
    Arm.objects.filter(skill=gene.skill_id).delete()
    count_decision(gene.project_id)
    result = result_of(experiment)
    details = {"experiment_id": experiment.pk, "name": experiment.name, "verdict": str(result.verdict)}
    record(Event.Kind.STOP_EXPERIMENT, gene, actor, reason, data=details)
    update_gene(gene, experiment=None)
    number = gene.experiments.count()
    if evaluations := [_evaluation(result, arm, number) for arm in result.arms if arm.variant.samples]:
        # Not the reviewer's own results: were the reviewer a trusted submitter, they could set off a selection.
        submitter = Actor("Experiment", f"experiment:{experiment.pk}", Role.EDITOR, gene.project_id)
        record_evaluations(gene=gene, results=evaluations, actor=submitter)
    return experiment


def _evaluation(result: Result, arm: ArmResult, number: int) -> dict[str, Any]:
    """`number` counts the gene's experiments, and makes each a suite of its own."""
    experiment, variant, verdict = result.experiment, arm.variant, result.verdict
    return {
        "revision": variant.revision,
        "eval_name": experiment.name,
        "evaluator": "experiment",
        "dataset_ref": f"experiment {number}",
        "dataset_version": experiment.name,
        "metric_name": SUCCESS,
        "score": variant.success_rate,
        # Only a sound winner passes, or a policy would recommend a lucky leader.
        "passed": True if arm.wins and not verdict.split_is_off else None,
        "sample_count": variant.samples,
        "failure_count": variant.samples - variant.successes,
        "latency_ms_avg": variant.latency_ms_avg,
        # An evaluation's cost is that of all its samples, and some of ours may not have reported one.
        "cost": None if variant.cost_avg is None else variant.cost_avg * variant.samples,
        "result_summary": str(verdict),
        "result_json": {"experiment_id": experiment.pk, "winner": arm.wins, "split_is_off": verdict.split_is_off},
    }
