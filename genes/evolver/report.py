"""The report of a run, as data and as Markdown in the language of its task."""

from typing import Any

from genes.evolver.state import Cause, Diagnosis, Ending, Request, State
from genes.evolver.wording import Say, speaker
from genes.models import Run
from skills.text import one_line

ENDINGS = {
    Ending.PASSED: "Every check passed, and the result waits for review.",
    Ending.MAX_ITER: "It reached the limit on rounds.",
    Ending.STALE: "Two rounds in a row ended in the same diagnosis.",
    Ending.SELF_CHECK: "Too many drafts in a row failed the self-check.",
    Ending.NO_CRITERIA: "It could not set up a test that would prove success.",
}
HINT = "Give a hint about the method as a constraint, or use a stronger model."
NEEDS = {
    Cause.INSTRUCTIONS: "Say more exactly what the agent should do, with an example of a good answer.",
    Cause.SCRIPT: HINT,
    Cause.DEPENDENCY: "Install the dependency for the whole system, or rule it out in a constraint.",
    Cause.CREDENTIAL: "The sandbox holds no credentials. Give a criterion that needs none.",
    Cause.SERVICE: "Check that the service is up, and that SKILLGENE_SANDBOX_NETWORK allows it.",
    Cause.ENVIRONMENT: "Say which environment or encoding the skill must work in.",
    Cause.OUTPUT: HINT,
    Cause.TEST: "Check the acceptance criteria, then start a new run.",
}
SELF_CHECKS = (
    "The frontmatter is valid",
    "The mandatory sections exist",
    "Files and commands exist, and scripts parse",
    "What it uses is declared",
    "The quick test runs and asserts on content",
    "Every criterion has an assertion",
    "The change is small, on target, safe and within the constraints",
)
MAX_CHANGES = 3


def build_report(run: Run) -> dict[str, Any]:
    request, state = Request.model_validate(run.request), State.model_validate(run.state)
    say, final = speaker(request.goal), state.final
    slug = run.gene.skill_slug if run.gene else None
    report = {
        "run_id": run.pk,
        "passed": final is not None,
        "status": run.status,
        "stop": state.ending or run.status,
        "reason": say(ENDINGS[state.ending]) if state.ending else run.message,
        "skill": slug,
        "rounds": len(state.executed),
        "revision_id": final.revision_id if final else None,
        "version": final.version if final else None,
        "path": f"/p/{run.project.slug}/skills/{slug}/evolution/?to={final.version}" if final else None,
        "changes": list(dict.fromkeys(each.change for each in state.executed))[-MAX_CHANGES:] if final else [],
        "limits": _limits(request, state, say) if final else [],
        "unsolved": [] if final else _unsolved(state),
        "needs": "" if final else say(_needs(state)),
        "tokens": run.tokens,
        "checks": [check.model_dump(mode="json") for check in state.checks],
        "diagnoses": [each.model_dump(mode="json") for each in state.diagnoses],
    }
    return report | {"markdown": _markdown(report, state, say)}


def diagnosis_rows(diagnosis: Diagnosis, say: Say) -> list[tuple[str, str]]:
    summary = say("{passing} of {total} checks passed").format(passing=diagnosis.passing, total=diagnosis.total)
    compared = say("Compared with the last round"), say("the same" if diagnosis.same_as_last else "different")
    return [
        (say("Result"), summary),
        (say("Failed step"), diagnosis.step),
        (say("Root cause"), say(diagnosis.cause)),
        (say("Evidence"), diagnosis.evidence),
        (say("Plan"), f"{diagnosis.file}: {diagnosis.plan}"),
        *([] if diagnosis.same_as_last is None else [compared]),
    ]


def _limits(request: Request, state: State, say: Say) -> list[str]:
    start = state.rounds[0].trial if request.start_id else None
    limits = {
        "It was tested only on the inputs in its quick test.": not state.case_results,
        "The model wrote some of the checks. Read them in the quick test.": any(c.by_model for c in state.checks),
        "The starting revision also met these criteria.": start and start.passed,
    }
    unchecked = (each for each in request.constraints if each not in state.enforced)
    return [
        *(say(limit) for limit, applies in limits.items() if applies),
        *(say("No check enforces this constraint: {constraint}").format(constraint=each) for each in unchecked),
    ]


def _unsolved(state: State) -> list[str]:
    trials = [each.trial for each in state.rounds if each.trial]
    problems = [state.obstacle] if state.obstacle else []
    if trials:
        problems += [f"{verdict.check.criterion}: {verdict.failure}" for verdict in trials[-1].failures]
        problems += [trials[-1].gate] if trials[-1].gate_failed else []
    if state.ending == Ending.SELF_CHECK:
        problems += [f"Self-check {problem}" for draft in state.rounds[-1].rejected for problem in draft]
    return list(dict.fromkeys(problems))


def _needs(state: State) -> str:
    if not state.ending:
        return "Resume the run when you are ready."
    if state.ending == Ending.NO_CRITERIA:
        return "Give a criterion with an example, such as: Given `2 3`, prints `5`"
    return NEEDS[state.diagnoses[-1].cause] if state.diagnoses else HINT


def _markdown(report: dict[str, Any], state: State, say: Say) -> str:
    verdict = say("Passed ✅" if report["passed"] else "Not passed ❌")
    fields = {
        "Skill": report["skill"],
        "Rounds": str(report["rounds"]),
        "Final status": f"{verdict} {report['reason']}",
        "Path": report["path"],
        "Main changes": report["changes"],
        "Known limits": report["limits"],
        "Unsolved": report["unsolved"],
        "What it needs from you": report["needs"],
    }
    lines = [f"## {say('Skill Evolver report')}", ""]
    for label, value in fields.items():
        if value and isinstance(value, list):
            lines += [f"- **{say(label)}**:", *(f"  - {one_line(item)}" for item in value)]
        elif value:
            lines.append(f"- **{say(label)}**: {value}")
    diagnosed = [(each.number, each.diagnosis) for each in state.rounds if each.diagnosis]
    if diagnosed and not report["passed"]:
        number, diagnosis = diagnosed[-1]
        lines += ["", f"## {say('Diagnosis of round {number}').format(number=number)}", ""]
        lines += [f"- **{label}**: {one_line(value)}" for label, value in diagnosis_rows(diagnosis, say)]
    return "\n".join(lines)
