"""Fills the default project of an empty database with generated history, which passes `verify`.

python -m tests.benchmarks.large SKILLS [--revisions N] [--evaluations N] [--size BYTES]

The skills are s0, s1 and so on. In every second one a revision from git waits, and 50 of those share a commit.
"""

import argparse
import hashlib
import random
import string
from collections import defaultdict
from datetime import timedelta

import tests.benchmarks.standalone  # noqa: F401  # isort: skip

from django.db import transaction
from django.utils import timezone
from tqdm import tqdm

from config.schema import ensure_schema
from genes.actions.projects import ensure_project
from genes.evidence.latest import latest_rows
from genes.models import Event, Gene, GeneEvaluation, GeneRevision, GeneSelection, LatestResult, Origin
from genes.waiting import refresh_waiting
from skills.access import OPERATOR
from skills.bulk import insert_rows, update_rows
from skills.folders import MAIN_FILE, File, entry_for, git_blob_id
from skills.models import Blob, Skill, Snapshot
from skills.store import make_blob, make_snapshot
from tests.evidence import result
from tests.factories import skill_md

BATCH = 100
PER_COMMIT = 50
FIRST_COMMIT = "a" * 40
SELECTED_EVERY = 4
NOW = timezone.now()
# Parents first: while a deferred key dangles, SQLite scans the referring tables on every insert.
TABLES = (Blob, Snapshot, Skill, Gene, GeneRevision, GeneEvaluation, LatestResult, GeneSelection, Event)

_dice = random.Random(1)
_words = ["".join(_dice.choices(string.ascii_lowercase, k=_dice.randint(3, 10))) for _ in range(20_000)]
# A few words are common and most are rare, as in real text.
WORDS = [word for rank, word in enumerate(_words, 1) for _ in range(max(5000 // rank, 1))]


def generate(skills, revisions=20, evaluations=50, size=4500):
    """`revisions` and `evaluations` are per skill."""
    ensure_schema()
    project = ensure_project(slug="default")
    for start in tqdm(range(0, skills, BATCH), desc="Generating", unit_scale=BATCH, disable=None, leave=False):
        numbers = range(start, min(start + BATCH, skills))
        store([History(project, f"s{n}", n, revisions, evaluations, size) for n in numbers])
    return project


@transaction.atomic
def store(histories):
    for table in TABLES:
        insert_rows([row for history in histories for row in history.rows[table]])
    genes = [history.pointed_gene() for history in histories]
    update_rows(genes, ["selection", "live_revision", "git_revision"])
    refresh_waiting([gene.pk for gene in genes])


class History:
    """The rows of one skill. Each revision rewrites a line of the one before, an hour later."""

    def __init__(self, project, slug, number, revisions, evaluations, size=4500):
        self.dice, self.number, self.rows = random.Random(number), number, defaultdict(list)
        self.lines = [self.sentence(11) for _ in range(size // 82)]
        self.naming = {"name": slug, "description": f"Use for {self.sentence(20)}."}
        self.skill = self.add(Skill, project=project, slug=slug, **self.naming)
        self.own = {"skill_id": self.skill.pk, "skill_slug": slug, **self.naming}
        self.gene = self.add(Gene, project=project, latest_version=revisions, **self.own)
        self.revision = self.selection = None
        live = max(revisions - 1, 1) if number % 2 == 0 else revisions
        for version in range(1, revisions + 1):
            at = NOW - timedelta(hours=1 + revisions - version, minutes=number // (2 * PER_COMMIT))
            text = self.revise(version, at)
            if version == live or (version < live and version % SELECTED_EVERY == 1):
                self.select(text, at)
        for count in range(evaluations):
            self.evaluate(self.rows[GeneRevision][count * revisions // evaluations])
        self.rows[LatestResult] = latest_rows(self.rows[GeneEvaluation])

    def add(self, table, **fields):
        self.rows[table].append(table(**fields))
        return self.rows[table][-1]

    def sentence(self, words):
        return " ".join(self.dice.choices(WORDS, k=words))

    def revise(self, version, at):
        self.lines[self.dice.randrange(len(self.lines))] = self.sentence(11)
        text = skill_md("\n".join(self.lines), **self.naming)
        entry = entry_for(MAIN_FILE, File(data := text.encode()))
        self.rows[Blob].append(make_blob(entry.sha256, data))
        self.rows[Snapshot].append(snapshot := make_snapshot([entry]))
        commit = (self.number // (2 * PER_COMMIT), self.gene.latest_version - version)
        self.revision = self.add(
            GeneRevision,
            gene_id=self.gene.pk,
            version=version,
            parent_revision_id=self.revision and self.revision.pk,
            origin=Origin.GIT_SYNC,
            source="git",
            commit_sha=hashlib.sha1(str(commit).encode()).hexdigest() if any(commit) else FIRST_COMMIT,
            blob_hash=git_blob_id(data),
            snapshot_id=snapshot.pk,
            mutation_reason=f"Reword {self.sentence(4)}",
            created_by="Ada <ada@example.com>",
            created_at=at,
            **self.own,
        )
        return text

    def select(self, text, at):
        before, revision = self.selection, self.revision
        if before:
            before.active = False
        decision = {"project_id": self.gene.project_id, "gene_id": self.gene.pk, "reason": "Looks right"}
        self.selection = self.add(
            GeneSelection,
            selected_revision_id=revision.pk,
            policy="manual",
            selected_by="grace",
            selected_at=at,
            returns_to_id=before and before.pk,
            **decision,
        )
        change = {"revision_id": revision.pk, "previous_id": before and before.selected_revision_id}
        self.add(Event, kind=Event.Kind.SELECT, actor="grace", at=at, data={"policy": "manual"}, **change, **decision)
        self.skill.snapshot_id, self.skill.content = revision.snapshot_id, text

    def evaluate(self, revision):
        passes = self.dice.randint(70, 99)
        fields = result(passes, eval_name="Nightly", direction="higher", passed=passes >= 80, submitted_by="ci")
        fields["submitter_key"] = OPERATOR.key
        self.add(GeneEvaluation, gene_id=self.gene.pk, revision_id=revision.pk, **fields)

    def pointed_gene(self):
        gene = self.gene
        gene.selection_id, gene.live_revision_id = self.selection.pk, self.selection.selected_revision_id
        gene.git_revision_id = self.revision.pk
        return gene


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    for name in ("skills", "--revisions", "--evaluations", "--size"):
        parser.add_argument(name, type=int)
    generate(**vars(parser.parse_args()))
