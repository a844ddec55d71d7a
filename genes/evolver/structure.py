"""Gives a draft the mandatory structure, and a passing one its final form. No model is involved."""

import re
from collections.abc import Mapping, Sequence
from datetime import date

import yaml

from genes.evolver import document, quick_test, scripts
from genes.evolver.document import CHECKLIST, HISTORY, PITFALLS, PREREQUISITES, PROCEDURE, QUICK_TEST, USE
from genes.evolver.self_check import undeclared
from genes.evolver.state import Check, Plan, State
from genes.evolver.wording import Say
from skills.folders import Folder
from skills.frontmatter import read_manifest
from skills.text import one_line


def new_skill(plan: Plan, checks: Sequence[Check], steps: Sequence[str], say: Say) -> Folder:
    """Just SKILL.md. A script's procedure is to run it."""
    frontmatter = _as_yaml({"name": plan.name, "agent_created": True, "description": plan.description})
    text = f"---\n{frontmatter}---\n\n# {plan.name}\n"
    procedure = "\n".join(f"{number}. {one_line(step)}" for number, step in enumerate(steps, 1))
    if plan.script:
        command = next(check.given for check in checks if check.given and not check.held_out)
        then = (
            [say("Replace the arguments with the user's input.")] if scripts.arguments_of(command, plan.script) else []
        )
        lines = [say("Run the script from this skill's folder:"), document.fenced(command, "sh")]
        procedure = "\n\n".join([*lines, " ".join([*then, say("Give the user what it prints.")])])
    for title, body in ((USE, _plain(plan.description)), (PREREQUISITES, say("None.")), (PROCEDURE, procedure)):
        text = document.write(text, title, body, say)
    return document.with_text({}, text)


def conform(folder: Folder, plan: Plan, checks: Sequence[Check], say: Say) -> Folder:
    """Add the sections, prerequisites and checks that are missing, and keep all the rest."""
    text = document.closed(_with_frontmatter(document.text_of(folder), plan))
    fillers = {
        USE: _plain(plan.description),
        PREREQUISITES: say("None."),
        PROCEDURE: say("Follow the instructions above."),
    }
    for title, filler in fillers.items():
        if not document.read(text, title):
            text = document.write(text, title, filler, say)
    for need in undeclared(document.with_text(folder, text), plan.script):
        text = document.append(text, PREREQUISITES, f"- `{need}`", say)
    text = _with_quick_test(text, checks, say)
    if not document.read(text, PITFALLS):
        text = document.write(text, PITFALLS, say("None found yet."), say)
    for check in checks:
        if _line_of(check, document.read(text, CHECKLIST).split("\n")) is None:
            text = document.append(text, CHECKLIST, f"- [ ] {check.criterion}", say)
    return document.with_text(folder, text)


def _with_frontmatter(text: str, plan: Plan) -> str:
    declared = read_manifest(text.encode(), "").frontmatter
    missing = {key: getattr(plan, key) for key in ("name", "description") if key not in declared}
    if not missing:
        return text
    lines = document.same_endings(_as_yaml(missing), text)
    if opening := re.match(r"\ufeff?\s*---\s*?\n", text):
        return opening[0] + lines + text[opening.end() :]
    return document.same_endings(f"---\n{lines}---\n\n", text) + text.removeprefix("\ufeff")


def _as_yaml(fields: Mapping[str, object]) -> str:
    return yaml.safe_dump(fields, allow_unicode=True, sort_keys=False, width=10_000)


def _with_quick_test(text: str, checks: Sequence[Check], say: Say) -> str:
    written = quick_test.parse(text)
    asserted, wanted = ({check.assertion for check in each} for each in (written, checks))
    tested = {check.given for check in checks}
    # An expectation that the run has replaced would now contradict the skill.
    if any(check.expected and check.given in tested and check.assertion not in wanted for check in written):
        others = [check for check in written if check.given not in tested and check.expected]
        return document.write(text, QUICK_TEST, quick_test.render([*others, *checks], say), say)
    missing = quick_test.render([check for check in checks if check.assertion not in asserted], say)
    return document.append(text, QUICK_TEST, missing, say, gap="\n\n") if missing else text


def finalise(folder: Folder, state: State, goal: str, today: date, say: Say, *, with_notes: bool) -> Folder:
    """Tick and date what was verified, keep the pitfalls that the rounds found, and log the evolution.

    Without notes, it leaves out the words of the user and the model, which may hold what a self-check refuses.
    """
    text = document.text_of(folder)
    lines = document.read(text, CHECKLIST).split("\n")
    for check in state.checks:
        if (index := _line_of(check, lines)) is not None:
            lines[index] = f"- [x] {check.criterion}{say(' (verified {date})').format(date=today)}"
    text = document.write(text, CHECKLIST, "\n".join(lines), say)
    found = state.diagnoses if with_notes else []
    for pitfall in (f"- {say(each.cause)}: {one_line(each.plan, 300)}" for each in found):
        if pitfall not in document.read(text, PITFALLS).splitlines():
            text = document.append(text, PITFALLS, pitfall, say)
    outcome = say("passed in round {number}.").format(number=state.rounds[-1].number)
    entry = f"- {today}: {one_line(goal, 200)} → {outcome}" if with_notes else f"- {today}: {outcome}"
    return document.with_text(folder, document.append(text, HISTORY, entry, say))


def _line_of(check: Check, lines: list[str]) -> int | None:
    for index, line in enumerate(lines):
        item = line.strip().partition("] ")[2]
        if check.criterion in (item, item.partition(" (verified ")[0], item.partition("（已验证 ")[0]):
            return index
    return None


def _plain(sentence: str) -> str:
    """So that it cannot open a heading or a code block."""
    return one_line(sentence).lstrip("#`~ ")
