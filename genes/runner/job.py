"""The work of an evaluation run: every case on every side, then an evaluation for each revision."""

from typing import Any

from django.conf import settings
from django.db import transaction

from genes.actions.base import load_revision
from genes.actions.evaluate import record_evaluations
from genes.evidence.metrics import SUCCESS
from genes.importers.report import tally
from genes.jobs import Job, Outcome
from genes.llm import BadAnswer, Client, ModelFault
from genes.models import GeneRevision
from genes.runner.cases import CASES_FILE, Case, cases_hash
from genes.runner.plan import CANDIDATE, NO_SKILL, cases_of
from genes.runner.report import conclusion, side_label, side_reports
from genes.runner.state import Request, State
from genes.runner.trial import Trial, run_case
from skills.errors import Conflict
from skills.folders import Folder
from skills.store import read_folder
from skills.text import shorten

KEPT_ANSWER = 8000


def work(job: Job) -> Outcome:
    asked, state = Request.model_validate(job.run.request), State.model_validate(job.run.state)
    if asked.model != settings.MODEL:
        raise Conflict(f"This run began with the model {asked.model}, and cannot go on with another. Start a new one.")
    gene = job.run.gene
    assert gene and asked.source.revision_id
    revisions = {name: load_revision(gene, side.revision_id) for name, side in asked.sides.items() if side.revision_id}
    cases = cases_of(load_revision(gene, asked.source.revision_id))
    _run_all(job, asked, state, cases, {name: read_folder(each.snapshot) for name, each in revisions.items()})

    names = {task.name for task in state.counted(asked)}
    if not names:
        fault = next(each for trials in state.trials.values() for each in trials.values() if isinstance(each, str))
        raise ModelFault(f"No case could be graded, so nothing was recorded. {fault}")
    counted = [case for case in cases if case.name in names]
    # The candidate's comes last, so that it is the latest.
    order = sorted(revisions, key=lambda side: side == CANDIDATE)
    results = [_result(job, asked, state, counted, side, revisions[side]) for side in order]
    with transaction.atomic():
        recorded = record_evaluations(gene=gene, results=results, actor=job.actor, key=f"run:{job.run.pk}")
        state.evaluation_ids = [each.pk for each in recorded.evaluations]
        _save(job, state, "Recorded")
    passed = any(each.passed for each in recorded.evaluations if each.revision_id == revisions[CANDIDATE].pk)
    return Outcome(passed, conclusion(asked, state))


def _run_all(job: Job, asked: Request, state: State, cases: list[Case], folders: dict[str, Folder]) -> None:
    """One at a time: trials that wait for each other at the model would spoil the latencies."""
    for number, case in enumerate(cases, 1):
        trials = state.trials.setdefault(case.name, {})
        for name, side in asked.ordered_sides:
            if not isinstance(trials.get(name), Trial):
                _save(job, state, f"Case {number} of {len(cases)}: {side_label(name, side.version)}")
                trials[name] = _attempt(job, case, folders.get(name))
    _save(job, state, "Recording the results")


def _attempt(job: Job, case: Case, skill: Folder | None) -> Trial | str:
    """Any other fault pauses the run. An unusable answer would come again, so the run goes on without a verdict."""
    try:
        trial = run_case(Client(job.budget), case, skill)
    except BadAnswer as fault:
        return str(fault)
    return trial._replace(answer=shorten(trial.answer, KEPT_ANSWER))


def _save(job: Job, state: State, message: str) -> None:
    job.run.state = state.model_dump(mode="json")
    job.save(message)


def _result(
    job: Job, asked: Request, state: State, counted: list[Case], side: str, revision: GeneRevision
) -> dict[str, Any]:
    fields, reports = tally(state.samples(asked, side)), side_reports(asked, state)
    left_out = len(asked.tasks) - len(counted)
    fields["result_json"] |= {
        "run_id": job.run.pk,
        "cases_from_version": asked.source.version,
        "verdicts_by_model": reports[side]["verdicts_by_model"],
        "without_skill": reports[NO_SKILL],
    }
    if left_out:
        fields["result_summary"] += f" {left_out} more could not be graded."
    return fields | {
        "revision": revision,
        "eval_name": "The skill's own cases",
        "evaluator": asked.model,
        "dataset_ref": CASES_FILE,
        "dataset_version": cases_hash(counted),
        "metric_name": SUCCESS,
        # A part of the cases earns no verdict on the whole.
        "threshold": None if left_out else asked.threshold,
    }
