"""An evaluation run's figures, for its page and the command."""

from collections import Counter
from statistics import fmean
from typing import Any

from genes.evidence.statistics import Rate, compare_rates, wilson
from genes.models import Run
from genes.runner.plan import CANDIDATE, LIVE, NO_SKILL
from genes.runner.state import Request, Side, State, Task
from genes.runner.trial import Trial


def side_label(name: str, version: int | None) -> str:
    return {CANDIDATE: f"v{version}", LIVE: f"v{version} (live)", NO_SKILL: "no skill"}[name]


def build_report(run: Run) -> dict[str, Any]:
    asked, state = Request.model_validate(run.request), State.model_validate(run.state)
    return {
        "run_id": run.pk,
        "status": run.status,
        "passed": run.status == Run.Status.PASSED,
        "message": run.message,
        "model": asked.model,
        "threshold": asked.threshold,
        "cases_from_version": asked.source.version,
        "tokens": run.tokens,
        "trials": len(asked.tasks) * len(asked.sides),
        "trials_done": sum(map(len, state.trials.values())),
        "evaluation_ids": state.evaluation_ids,
        "sides": side_reports(asked, state),
        "cases": [_case(asked, state, task) for task in asked.tasks],
    }


def side_reports(asked: Request, state: State) -> dict[str, dict[str, Any]]:
    counted = state.counted(asked)
    reports = {
        name: _side(name, side, [trial for task in counted if (trial := state.graded(task, name))])
        for name, side in asked.ordered_sides
    }
    ours = reports[CANDIDATE]
    for name, theirs in reports.items():
        if name != CANDIDATE and theirs["cases"]:
            rates = (Rate(each["pass_rate"], each["cases"]) for each in (ours, theirs))
            theirs["candidate_is"] = compare_rates(*rates).value
    return reports


def conclusion(asked: Request, state: State) -> str:
    sides = side_reports(asked, state).values()
    scores = "; ".join(f"{side['label']} passed {side['passed']} of {side['cases']}" for side in sides)
    if left_out := len(asked.tasks) - len(state.counted(asked)):
        return (
            f"{scores}. The model's answers were unusable in {left_out} more, which count on no side, "
            "so this run gives no verdict."
        )
    return f"{scores}. The threshold is {asked.threshold * 100:g}%."


def _side(name: str, side: Side, trials: list[Trial]) -> dict[str, Any]:
    passed, verdicts = sum(trial.passed for trial in trials), [each for trial in trials for each in trial.verdicts]
    return {
        "label": side_label(name, side.version),
        **side.model_dump(),
        "cases": len(trials),
        "passed": passed,
        "pass_rate": passed / len(trials) if trials else None,
        "interval": list(wilson(passed / len(trials), len(trials))) if trials else None,
        "expectations": len(verdicts),
        "expectations_met": sum(each.met for each in verdicts),
        "verdicts_by_model": sum(each.by_model for each in verdicts),
        "failure_classes": dict(Counter(trial.failure_class for trial in trials if not trial.passed)),
        "latency_ms_avg": fmean(trial.latency_ms for trial in trials) if trials else None,
        "tokens": sum(trial.tokens for trial in trials),
    }


def _case(asked: Request, state: State, task: Task) -> dict[str, Any]:
    trials = state.trials.get(task.name, {})
    return {**task.model_dump(), "sides": {name: _trial(trials.get(name)) for name, _ in asked.ordered_sides}}


def _trial(trial: Trial | str | None) -> dict[str, Any] | None:
    if not isinstance(trial, Trial):
        return None if trial is None else {"passed": None, "fault": trial}
    verdicts = [each._asdict() for each in trial.verdicts]
    met = sum(each.met for each in trial.verdicts)
    return {"passed": trial.passed, **trial._asdict(), "verdicts": verdicts, "expectations_met": met}
