"""Says why a round failed. Where the captured errors name the root cause, the model is not asked for it."""

import re

from genes.evolver import drafting, questions
from genes.evolver.state import Cause, Diagnosis, Kind, Plan, Request, Trial
from genes.llm import Client
from genes.runner.cases import CASES_FILE
from skills.folders import Folder
from skills.text import one_line

SHOWN_FAILURES = 3
SIGNS = {
    Cause.DEPENDENCY: r"ModuleNotFoundError|command not found|Cannot find module",
    Cause.CREDENTIAL: r"PermissionError|Permission denied|Error 40[13]|KeyError: '\w*(?:KEY|TOKEN|SECRET|PASSWORD)\w*'",
    Cause.SERVICE: r"URLError|Connection\w*Error|gaierror|Network is unreachable|Could not resolve|Error 5\d\d",
    Cause.ENVIRONMENT: r"Unicode\w+Error|Read-only file system|No space left|locale\.Error|ZoneInfoNotFoundError",
}


def evident_cause(trial: Trial) -> Cause | None:
    """The root cause, if a command failed."""
    failed = {verdict.check.given for verdict in trial.failures if not verdict.check.by_agent}
    crashes = [seen.stderr for seen in trial.observations if seen.exit_code and seen.given in failed]
    named = (cause for cause, sign in SIGNS.items() if any(re.search(sign, stderr) for stderr in crashes))
    return next(named, Cause.SCRIPT if crashes else None)


def diagnose(
    client: Client,
    request: Request,
    plan: Plan,
    folder: Folder,
    trial: Trial,
    missed: list[str],
    last: Diagnosis | None,
) -> Diagnosis:
    """`missed` says what went wrong in the skill's own cases."""
    evidence = "\n".join([_evidence(trial), *missed[:SHOWN_FAILURES]])
    prompt = f"{drafting.assignment(request, plan)}\n"
    path = questions.choose_file(client, "the file to change", drafting.editable(folder, plan), f"{prompt}{evidence}")
    finding = questions.ask(client, questions.Finding, f"{prompt}{path}:\n{drafting.shown(folder, path)}\n{evidence}")
    cause, fix = evident_cause(trial) or Cause(finding.cause), one_line(finding.plan, 500) or f"Correct {path}."
    steps = [verdict.check.given or verdict.check.criterion for verdict in trial.failures]
    return Diagnosis(
        passing=trial.passing,
        total=len(trial.verdicts),
        step=one_line(next(iter(steps), CASES_FILE), 200),
        cause=cause,
        evidence=evidence,
        file=path,
        plan=fix,
        same_as_last=(last.cause, _gist(last.plan)) == (cause, _gist(fix)) if last else None,
    )


def _evidence(trial: Trial) -> str:
    """The drafting model reads this, so it leaves out what is held out."""
    lines = []
    for verdict in trial.failures:
        check = verdict.check
        if check.held_out:
            lines.append("It is wrong for an input that is not shown.")
        elif check.kind != Kind.FORMAT:
            lines.append(f"{check.criterion}: {verdict.failure}")
    lines = lines[:SHOWN_FAILURES] + ([trial.gate] if trial.gate_failed else [])
    return "\n".join(dict.fromkeys(lines)) or trial.failures[0].failure


def _gist(plan: str) -> list[str]:
    return re.findall(r"\w+|[^\w\s.。]", plan.casefold())
