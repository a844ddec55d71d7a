"""A skill's own evaluation cases: half inform the diagnosis, and the other half, never shown to it, gate each draft.

They are the starting revision's, so a draft cannot win by changing them.
"""

import hashlib
from collections.abc import Callable, Sequence

from genes.evolver.state import CaseResult, Trial
from genes.llm import Client
from genes.runner.cases import Case, read_cases
from genes.runner.trial import run_case
from skills.folders import Folder, entry_for, snapshot_hash
from skills.text import one_line


class Gate:
    """`results` remembers every case that was run, and `save` is called with a message before each new one."""

    def __init__(
        self, client: Client, start: Folder, results: dict[str, CaseResult], save: Callable[[str], None]
    ) -> None:
        self.client, self.start, self.results, self.save = client, start, results, save
        shuffled = sorted(read_cases(start), key=lambda case: hashlib.sha256(case.prompt.encode()).digest())
        self.held_back, self.shown = shuffled[::2], shuffled[1::2]

    def judge(self, folder: Folder, trial: Trial) -> Trial:
        """Fail the trial if it passes fewer cases, or meets fewer of their expectations, than the start does."""
        if not self.held_back:
            return trial
        (old_cases, old_met), (cases, met) = (self._score(each) for each in (self.start, folder))
        total = sum(len(case.expectations) for case in self.held_back)
        summary = (
            f"Held-back cases: {cases} of {len(self.held_back)} passed, meeting {met} of {total} expectations. "
            f"The starting revision passed {old_cases}, meeting {old_met}."
        )
        return trial.model_copy(update={"gate": summary, "gate_failed": cases < old_cases or met < old_met})

    def failures(self, folder: Folder) -> list[str]:
        """What went wrong in the cases that the model may see."""
        return [
            f"For the request “{one_line(case.prompt, 300)}” it missed: {one_line(result.failure, 600)}"
            for case, result in zip(self.shown, self._run(self.shown, folder), strict=True)
            if result.failure
        ]

    def _score(self, folder: Folder) -> tuple[int, int]:
        results = self._run(self.held_back, folder)
        return sum(not result.failure for result in results), sum(result.met for result in results)

    def _run(self, cases: Sequence[Case], folder: Folder) -> list[CaseResult]:
        content = snapshot_hash(entry_for(*each) for each in folder.items())[:16] if cases else ""
        keys = [f"{content} {case.name}" for case in cases]
        for number, (key, case) in enumerate(zip(keys, cases, strict=True), 1):
            if key not in self.results:
                self.save(f"Running the skill's own cases: {number} of {len(cases)}")
                trial = run_case(self.client, case, folder)
                self.results[key] = CaseResult(met=sum(each.met for each in trial.verdicts), failure=trial.failure)
        return [self.results[key] for key in keys]
