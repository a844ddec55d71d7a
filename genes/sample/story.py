"""Short ways to tell one sample skill's history, through the same actions that people use."""

from collections.abc import Iterator
from datetime import datetime
from itertools import count, cycle, islice
from pathlib import Path
from random import Random

from genes.actions.add_revision import add_revision
from genes.actions.create_skill import create_skill
from genes.actions.evaluate import record_evaluation
from genes.actions.report_outcomes import Report, report_outcomes
from genes.actions.rollback import rollback
from genes.actions.select import select
from genes.actions.start_experiment import Entrant, start_experiment
from genes.models import Gene, GeneEdge, GeneRevision, Origin
from genes.sample.cases import CASES, made_up_cases
from skills.access import Actor, Role
from skills.delivery.split import Split
from skills.folders import EXECUTABLE, REGULAR, File
from skills.models import Project
from skills.store import read_folder

PASS_MARK = 0.75
BATCHES, SUBJECTS_PER_BATCH = 10, 40


def _file(path: str, text: str) -> File:
    return File(text.encode(), EXECUTABLE if path.startswith("scripts/") else REGULAR)


class Story:
    """Each step happens at the next of `moments`."""

    def __init__(self, project: Project, slug: str, moments: Iterator[datetime]) -> None:
        self.project = project
        self.moments = moments
        self.slug = slug
        self.texts = Path(__file__).with_name("skills") / slug

    def actor(self, part: str, role: str = Role.EDITOR, key: str = "") -> Actor:
        self.now = next(self.moments)
        return Actor(f"Sample {part}", key or f"sample:{part}", role, self.project.pk, self.now)

    def end(self) -> None:
        Gene.objects.filter(project=self.project, skill_slug=self.slug).update(updated_at=self.now)

    def begin(self, reason: str, *paths: str) -> GeneRevision:
        folder = self._read("SKILL.md", *paths)
        author = self.actor("author")
        return create_skill(project=self.project, slug=self.slug, folder=folder, reason=reason, actor=author)

    def edit(
        self,
        parent: GeneRevision,
        reason: str,
        replacements: dict[str, dict[str, str]],
        *new_paths: str,
        by: str = "author",
        merging: GeneRevision | None = None,
    ) -> GeneRevision:
        """`replacements` maps a path to pieces of its text, each with what takes its place."""
        changes = self._read(*new_paths)
        before = read_folder(parent.snapshot)
        for path, pieces in replacements.items():
            text = before[path].data.decode()
            for old, new in pieces.items():
                head, tail = text.split(old)
                text = head + new + tail
            changes[path] = _file(path, text)
        return add_revision(
            gene=parent.gene,
            parent=parent,
            changes=changes,
            reason=reason,
            actor=self.actor(by),
            origin=Origin.MERGE if merging else Origin.MANUAL_EDIT,
            joins=[(merging, GeneEdge.Type.MERGE)] if merging else [],
        )

    def evaluate(self, revision: GeneRevision, failing: dict[str, int], *, seconds: float, cost: float) -> None:
        """`failing` says how many cases of each topic fail."""
        cases = made_up_cases(self.slug, failing)
        passes = sum(case["passed"] for case in cases)
        record_evaluation(
            gene=revision.gene,
            revision=revision,
            actor=self.actor("CI", key=self.project.tokens.get().key),
            evaluated_at=self.now,
            eval_name="Sample data",
            evaluator="sample data",
            dataset_ref="sample-cases",
            dataset_version="1",
            metric_name="task_success_rate",
            score=passes / CASES,
            threshold=PASS_MARK,
            sample_count=CASES,
            failure_count=CASES - passes,
            latency_ms_avg=seconds * 1000,
            cost=cost,
            result_summary="Made-up figures for the sample project. Nothing was run.",
            result_json={"cases": cases},
        )

    def select(self, revision: GeneRevision, reason: str) -> None:
        reviewer = self.actor("reviewer", Role.REVIEWER)
        self.selection, _ = select(gene=revision.gene, revision=revision, reason=reason, actor=reviewer)

    def roll_back(self, reason: str) -> None:
        reviewer = self.actor("reviewer", Role.REVIEWER)
        rollback(gene=self.selection.gene, reason=reason, actor=reviewer, expected_selection_id=self.selection.pk)

    def experiment(self, name: str, reason: str, rates: dict[GeneRevision, float]) -> None:
        """Leaves it running. `rates` says how often each arm succeeds."""
        arms, reviewer = list(rates), self.actor("reviewer", Role.REVIEWER)
        entrants = [Entrant(arm) for arm in arms]
        started = start_experiment(gene=arms[0].gene, name=name, arms=entrants, reason=reason, actor=reviewer)
        split, luck = Split(started.pk, [1] * len(arms)), Random(0)
        # The split differs from one experiment to the next. Picking subjects by arm keeps the story the same.
        subjects = (f"sample-{number}" for number in count())
        for _ in range(BATCHES):
            reports = []
            for position in islice(cycle(range(len(arms))), SUBJECTS_PER_BATCH):
                arm, subject = arms[position], next(s for s in subjects if split.position(s) == position)
                success, latency = luck.random() < rates[arm], luck.uniform(3500, 5000)
                reports.append(Report(arm.skill_id, arm.content_hash, success, subject, "", latency, 0.008))
            report_outcomes(project_id=self.project.pk, reports=reports, actor=self.actor("agent", Role.AGENT))

    def _read(self, *paths: str) -> dict[str, File]:
        return {path: _file(path, (self.texts / path).read_text("utf-8")) for path in paths}
