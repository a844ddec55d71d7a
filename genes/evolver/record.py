"""Keeps a run's drafts as revisions and its trials as evaluations, through the same actions as any editor."""

import hashlib

from django.conf import settings

from genes.actions.add_revision import add_revision
from genes.actions.create_skill import create_skill
from genes.actions.evaluate import record_evaluation
from genes.evidence.metrics import SUCCESS
from genes.evolver.diagnosis import evident_cause
from genes.evolver.state import Cause, Trial, Verdict
from genes.jobs import Job
from genes.models import GeneEdge, GeneRevision, Origin
from skills.folders import Folder

SUITE = "evolver acceptance"


def record_round(job: Job, folder: Folder, parent: GeneRevision | None, name: str, reason: str) -> GeneRevision:
    """A trial revision, which never waits for review. The first one of a new skill also makes the skill."""
    if job.run.gene:
        return add_revision(
            gene=job.run.gene,
            changes=folder,
            whole=True,
            parent=parent,
            reason=reason,
            actor=job.actor,
            origin=Origin.EVOLVER,
            trial=True,
        )
    revision = create_skill(
        project=job.run.project,
        folder=folder,
        slug=name,
        reason=reason,
        actor=job.actor,
        origin=Origin.EVOLVER,
        source="evolver",
        trial=True,
    )
    job.run.gene = revision.gene
    return revision


def record_result(
    job: Job, folder: Folder, start: GeneRevision | None, last: GeneRevision, reason: str
) -> GeneRevision:
    """The revision that waits for review. It descends from where the run started, and also from its last round."""
    return add_revision(
        gene=last.gene,
        changes=folder,
        whole=True,
        parent=start or last,
        joins=[(last, GeneEdge.Type.EVOLVED)] if start else [],
        reason=reason,
        actor=job.actor,
        origin=Origin.EVOLVER,
    )


def record_trial(job: Job, revision: GeneRevision, trial: Trial) -> None:
    total, failed, seen = len(trial.verdicts), len(trial.failures), trial.observations
    checks = "".join(verdict.check.model_dump_json() for verdict in trial.verdicts)
    cause = evident_cause(trial) or Cause.OUTPUT
    record_evaluation(
        gene=revision.gene,
        revision=revision,
        actor=job.actor,
        eval_name=SUITE,
        evaluator=f"evolver ({settings.MODEL})",
        dataset_ref=SUITE,
        dataset_version=hashlib.sha256(checks.encode()).hexdigest()[:12],
        metric_name=SUCCESS,
        score=(total - failed) / total,
        threshold=1,
        passed=trial.passed,
        sample_count=total,
        failure_count=failed,
        latency_ms_avg=1000 * sum(each.seconds for each in seen) / len(seen),
        result_summary=f"{total - failed} of {total} checks passed. {trial.gate}".strip(),
        result_json={
            "run_id": job.run.pk,
            "stdout": "".join(each.stdout for each in seen),
            "stderr": "".join(each.stderr for each in seen),
            "exit_code": next((each.exit_code for each in seen if each.exit_code), 0),
            "files": {path: size for each in seen for path, size in each.files.items()},
            "cases": [_case(verdict, cause) for verdict in trial.verdicts],
            "failure_classes": {cause.value: failed} if failed else {},
            "observations": [each.model_dump() for each in seen],
        },
    )


def _case(verdict: Verdict, cause: Cause) -> dict[str, object]:
    failure = {"failure_class": cause.value, "message": verdict.failure} if verdict.failure else {}
    return {"name": verdict.check.criterion, "passed": not failure, **failure}
