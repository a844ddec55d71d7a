"""One case, run once in a folder of its own and graded. Touches no database."""

import time
from functools import cache
from typing import NamedTuple

from genes.llm import Client, Transcript, run_agent
from genes.llm.agent import Step
from genes.runner.cases import Case, without_answers
from genes.runner.grading import Verdict, grade
from skills.folders import Folder


class Trial(NamedTuple):
    """`latency_ms` and `tokens` are the agent's alone; grading is not the skill's cost."""

    answer: str
    verdicts: list[Verdict]
    failure_class: str
    latency_ms: float
    tokens: int

    @property
    def passed(self) -> bool:
        return all(verdict.met for verdict in self.verdicts)

    @property
    def failure(self) -> str:
        """A line for each unmet expectation."""
        return "\n".join(f"{each.expectation} ({each.reason})" for each in self.verdicts if not each.met)


def run_case(client: Client, case: Case, skill: Folder | None) -> Trial:
    """`skill=None` runs without one. A provider's fault is raised, as by `Client.ask`, and is never a failed trial."""
    _load_model_libraries()
    started, tokens = time.monotonic(), client.used.tokens
    work = run_agent(client, case.prompt, skill=skill and without_answers(skill), files=case.files)
    latency_ms, tokens = (time.monotonic() - started) * 1000, client.used.tokens - tokens
    verdicts = grade(client, case, work)
    return Trial(work.answer, verdicts, _failure_class(work, verdicts), latency_ms, tokens)


@cache
def _load_model_libraries() -> None:
    """This takes seconds, which would count as the latency of whichever side runs first. It sends nothing."""
    from genes.llm.provider import Call

    Call(Step, "", "", max_tokens=1, attempt=0)


def _failure_class(work: Transcript, verdicts: list[Verdict]) -> str:
    if all(verdict.met for verdict in verdicts):
        return ""
    if work.commands and not (last := work.commands[-1][1]).ok:
        return "sandbox limit" if last.limit else "command failed"
    if not (work.answer.strip() or work.made):
        return "no answer"
    return "incomplete output" if any(verdict.met for verdict in verdicts) else "wrong output"
