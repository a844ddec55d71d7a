"""Short ways to tell one sample skill's history, through the same actions that people use."""

from pathlib import Path

from genes.actions.add_revision import add_revision
from genes.actions.create_skill import create_skill
from genes.actions.evaluate import record_evaluation
from genes.actions.rollback import rollback
from genes.actions.select import select
from genes.models import GeneEdge, GeneRevision, Origin
from genes.sample.cases import CASES, made_up_cases
from skills.access import Actor, Role
from skills.folders import EXECUTABLE, REGULAR, File
from skills.models import Project
from skills.store import read_folder

PASS_MARK = 0.75


def _file(path: str, text: str) -> File:
    return File(text.encode(), EXECUTABLE if path.startswith("scripts/") else REGULAR)


class Story:
    def __init__(self, project: Project, slug: str) -> None:
        self.project = project
        self.slug = slug
        self.texts = Path(__file__).with_name("skills") / slug

    def actor(self, part: str, role: str = Role.EDITOR) -> Actor:
        return Actor(f"Sample {part}", f"sample:{part}", role, self.project.pk)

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
            actor=self.actor("CI"),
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

    def _read(self, *paths: str) -> dict[str, File]:
        return {path: _file(path, (self.texts / path).read_text("utf-8")) for path in paths}
