"""Draft, self-check, really run, diagnose, repeat. Each step is saved, so a resumed run goes on from the next."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial

from django.db import transaction
from django.utils import timezone

from genes.evolver import constraints, drafting, record, structure
from genes.evolver.checks import Bench
from genes.evolver.criteria import CheckMaker, NoCriteria
from genes.evolver.diagnosis import diagnose
from genes.evolver.gate import Gate
from genes.evolver.report import ENDINGS
from genes.evolver.self_check import Context, self_check
from genes.evolver.state import Ending, Plan, Request, Round, State, Trial
from genes.evolver.wording import speaker
from genes.jobs import Job, Outcome
from genes.llm import BadAnswer, Client, require_ready
from genes.llm.agent import LibrarySkill
from genes.models import GeneRevision
from skills.folders import Folder
from skills.live import live_skills
from skills.models import Snapshot
from skills.store import read_folder
from skills.text import one_line

LIBRARY_SIZE = 50


def work(job: Job) -> Outcome:
    require_ready()
    ending = Evolution(job).run()
    return Outcome(ending == Ending.PASSED, ENDINGS[ending])


class Evolution:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.request = Request.model_validate(job.run.request)
        self.state = State.model_validate(job.run.state)
        self.say = speaker(self.request.goal)
        self.client = Client(job.budget)
        self.bench = Bench(self.client, self._library())
        self.start = _revision(self.request.start_id) if self.request.start_id else None
        self.start_folder = read_folder(self.start.snapshot) if self.start else {}
        self.gate = Gate(self.client, self.start_folder, self.state.case_results, self._save)

    def run(self) -> Ending:
        while not self.state.ending:
            self._step()
        return self.state.ending

    def _step(self) -> None:
        last = self.state.rounds[-1] if self.state.rounds else None
        if not self.state.checks:
            self._freeze_criteria()
        elif last and not last.revision_id:
            self._draft(last)
        elif last and not last.trial:
            self._execute(last)
        elif last and last.trial and last.trial.passed and last.number:
            self._finalise(last)
        elif last and last.trial and not last.trial.passed and not last.diagnosis:
            self._diagnose(last, last.trial)
        elif last and last.diagnosis and last.diagnosis.same_as_last:
            self._end(Ending.STALE)
        elif last and last.number >= self.request.max_iter:
            self._end(Ending.MAX_ITER)
        else:
            self.state.rounds.append(Round(number=last.number + 1 if last else 1))

    @cached_property
    def plan(self) -> Plan:
        if not self.state.plan and self.start:
            self.state.plan = drafting.plan_repair(self.client, self.request, self.start_folder, self.start.skill_slug)
        elif not self.state.plan:
            taken = {slug.casefold() for slug in self.job.run.project.skills.values_list("slug", flat=True)}
            self.state.plan = drafting.plan_new(self.client, self.request, taken)
        return self.state.plan

    def _freeze_criteria(self) -> None:
        self._save("Planning")
        maker = CheckMaker(self.request, self.plan, self.start_folder, self.bench)
        self._save("Turning the acceptance criteria into checks")
        try:
            checks, baseline = maker.make()
        except NoCriteria as obstacle:
            self.state.obstacle = str(obstacle)
            return self._end(Ending.NO_CRITERIA)
        self.state.checks = checks
        self.state.enforced = constraints.checkable(self.request.constraints, self.plan.script)
        with transaction.atomic():
            if self.start and baseline:
                self.state.rounds = [
                    Round(number=0, revision_id=self.start.pk, version=self.start.version, trial=baseline)
                ]
                record.record_trial(self.job, self.start, baseline)
            self._save(f"Froze {len(checks)} check{'s' if len(checks) > 1 else ''}")

    def _draft(self, current: Round) -> None:
        self._save(f"Round {current.number}: drafting")
        base = self._best(self.state.rounds[:-1])
        parent = _revision(base.revision_id) if base else None
        with self._metered(current):
            try:
                folder, problems = self._propose(current, base, read_folder(parent.snapshot) if parent else {})
            except (drafting.Unusable, BadAnswer) as fault:
                folder, problems = {}, [str(fault)]
        if problems:
            current.rejected.append(problems)
            if len(current.rejected) >= self.request.logic_check_max:
                self._end(Ending.SELF_CHECK)
            return
        current.change = self.state.diagnoses[-1].plan if self.state.diagnoses else one_line(self.request.goal, 200)
        reason = f"{self.say('Round {number}').format(number=current.number)}: {current.change}"
        with transaction.atomic():
            revision = record.record_round(self.job, folder, parent, self.plan.name, reason)
            current.revision_id, current.version = revision.pk, revision.version
            self._save(f"Round {current.number}: running the checks")

    def _propose(self, current: Round, base: Round | None, base_folder: Folder) -> tuple[Folder, list[str]]:
        drafter = drafting.Drafter(self.client, self.request, self.plan, self.state.checks)
        notes = [f"An earlier draft was sent back: {each}" for problems in current.rejected[-1:] for each in problems]
        later = [each for each in self.state.executed if base and each.number > base.number]
        notes += [f"This was tried, and made it worse: {each.change}" for each in later]
        attempt = len(current.rejected) + (2 * current.number if later else 0)
        context = Context(self.plan, self.state.checks, constraints=self.state.enforced)
        if not base:
            folder = drafter.first(notes, attempt)
            return folder, self_check(folder, context)
        diagnosis = self.state.diagnoses[-1] if self.state.diagnoses else drafter.from_problem(base_folder)
        folder = drafter.revise(base_folder, diagnosis, notes, attempt)
        tried = [drafter.conformed(base_folder), *(_folder(each) for each in self.state.executed)]
        return folder, self_check(folder, replace(context, base=base_folder, target=diagnosis.file, tried=tried))

    def _best(self, rounds: list[Round]) -> Round | None:
        """What the next draft builds on: the latest of the rounds that failed least, among those the gate let by."""
        kept = [(len(each.trial.failures), each) for each in rounds if each.trial and not each.trial.gate_failed]
        return min(reversed(kept), key=lambda pair: pair[0])[1] if kept else None

    def _execute(self, current: Round) -> None:
        with self._metered(current):
            trial = self._test(_folder(current))
        with transaction.atomic():
            current.trial = trial
            record.record_trial(self.job, _revision(current.revision_id), trial)
            self._save(f"Round {current.number}: {trial.passing} of {len(trial.verdicts)} checks passed")

    def _test(self, folder: Folder) -> Trial:
        return self.gate.judge(folder, self.bench.test(folder, self.state.checks, self.plan.script))

    def _diagnose(self, current: Round, trial: Trial) -> None:
        folder, earlier = _folder(current), self.state.executed[:-1]
        with self._metered(current):
            missed = self.gate.failures(folder)
            self._save(f"Round {current.number}: diagnosing" if current.number else "Diagnosing the starting revision")
            last = earlier[-1].diagnosis if earlier else None
            current.diagnosis = diagnose(self.client, self.request, self.plan, folder, trial, missed, last)

    def _finalise(self, current: Round) -> None:
        """Only the very text that will wait for review can pass, so it is checked and run once more."""
        self._save("Running the finalised skill once more")
        last, passing = _revision(current.revision_id), _folder(current)
        final = Round(number=current.number, change=one_line(self.request.goal, 200))
        context = Context(self.plan, self.state.checks, passing)
        finalise = partial(structure.finalise, passing, self.state, self.request.goal, timezone.localdate(), self.say)
        with self._metered(final):
            if self_check(folder := finalise(with_notes=True), context):
                folder = finalise(with_notes=False)
            final.trial = self._test(folder)
        with transaction.atomic():
            if final.trial.passed:
                revision = record.record_result(self.job, folder, self.start, last, final.change)
                final.revision_id, final.version = revision.pk, revision.version
                self.state.final, self.state.ending = final, Ending.PASSED
            else:
                reason = f"{self.say('Round {number}').format(number=current.number)}: the finalised text"
                revision = record.record_round(self.job, folder, last, self.plan.name, reason)
                current.trial = final.trial
            record.record_trial(self.job, revision, final.trial)
            self._save("The finalised skill passed" if final.trial.passed else "The finalised skill failed")

    def _end(self, ending: Ending) -> None:
        self.state.ending = ending
        self._save("Writing the report")

    def _save(self, message: str) -> None:
        self.job.run.state = self.state.model_dump(mode="json")
        self.job.save(message)

    @contextmanager
    def _metered(self, current: Round) -> Iterator[None]:
        started, tokens = time.monotonic(), self.job.budget.used.tokens
        yield
        current.seconds += time.monotonic() - started
        current.tokens += self.job.budget.used.tokens - tokens

    def _library(self) -> dict[str, LibrarySkill]:
        """The project's other live skills, which an agent under test may load."""
        others = live_skills(self.job.run.project_id).exclude(gene=self.job.run.gene_id or "").order_by("slug")
        return {
            slug: LibrarySkill(description, partial(_read_snapshot, snapshot))
            for slug, description, snapshot in others.values_list("slug", "description", "snapshot")[:LIBRARY_SIZE]
        }


def _revision(revision_id: str) -> GeneRevision:
    return GeneRevision.objects.select_related("gene", "snapshot").get(pk=revision_id)


def _folder(of: Round) -> Folder:
    return read_folder(_revision(of.revision_id).snapshot)


def _read_snapshot(content_hash: str) -> Folder:
    return read_folder(Snapshot.objects.get(pk=content_hash))
