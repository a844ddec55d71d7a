import io

import pytest
import zstandard
from django.core.management import CommandError, call_command
from django.db import connection

from genes.actions.evaluate import record_evaluation
from genes.actions.rollback import rollback
from genes.models import Event, Gene, GeneEvaluation, GeneRevision, GeneSelection, LatestResult, Retirement
from genes.verify import find_faults
from skills.access import OPERATOR
from skills.models import Blob, Skill, Snapshot
from skills.triggers import drop_triggers
from tests.factories import fresh, make_gene, make_live, revise


@pytest.fixture
def gene(gene):
    """v1 is live after a rollback from v2, and v3 waits."""
    second = revise(gene, "B", files={"run.sh": "echo"})
    record_evaluation(gene=gene, revision=second, actor=OPERATOR, eval_name="e", metric_name="m", score=1)
    rollback(gene=gene, reason="Worse", actor=OPERATOR, expected_selection_id=make_live(second).pk)
    revise(gene, "C")
    make_gene(gene.project, "other", live=False)
    return fresh(gene)


def other():
    return Gene.objects.get(skill_slug="other")


def version(number):
    return GeneRevision.objects.filter(skill_slug="tide-table", version=number)


def delete_script():
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM skills_blob WHERE size = 4")


DAMAGE = {
    "no longer match its hash": lambda g: Blob.objects.filter(size=4).update(data=zstandard.compress(b"evil")),
    "is damaged; its bytes": lambda g: Blob.objects.filter(size=4).update(data=b"not zstd"),
    "no purge is recorded": lambda g: Blob.objects.filter(size=4).update(data=None),
    "live but has a purged": lambda g: Blob.objects.update(data=None),
    "'run.sh' is missing": lambda g: delete_script(),
    "list of files": lambda g: Snapshot.objects.update(files=[]),
    "forbidden path": lambda g: Snapshot.objects.update(files=[["../a", "100644", "0", 1]]),
    "Could not finish checking the snapshots": lambda g: Snapshot.objects.update(files=[[1]]),
    "not the git id": lambda g: version(2).update(blob_hash="0" * 40),
    "version before it": lambda g: version(3).update(version=5),
    "parent is not older": lambda g: version(1).update(parent_revision=version(3).get()),
    "parent belongs to another": lambda g: version(3).update(parent_revision=other().revisions.get()),
    "revision belongs to another": lambda g: GeneEvaluation.objects.update(gene=other()),
    "latest results": lambda g: LatestResult.objects.update(ever_failed=True),
    "follow from its evaluations": lambda g: LatestResult.objects.all().delete(),
    "none is active": lambda g: GeneSelection.objects.update(active=False),
    "gene points elsewhere": lambda g: Gene.objects.update(selection=None),
    "live_revision is not": lambda g: Gene.objects.update(live_revision=None),
    "latest_version": lambda g: Gene.objects.update(latest_version=9),
    "waiting_revision": lambda g: Gene.objects.update(waiting_revision=None),
    "the tip that waits": lambda g: Gene.objects.update(waiting_since=None),
    "git_revision": lambda g: Gene.objects.update(git_revision=g.live_revision),
    "audit log": lambda g: Event.objects.update(kind="gene"),
    "is retired": lambda g: Retirement.objects.create(revision=g.live_revision),
    "being archived": lambda g: Skill.objects.update(archived=True),
    "live snapshot": lambda g: Skill.objects.filter(slug="other").update(snapshot=g.live_revision.snapshot),
    "live content": lambda g: Skill.objects.update(content="Edited in place"),
    "live metadata": lambda g: Skill.objects.update(metadata={"a": 1}),
    "has no gene": lambda g: Skill.objects.create(project=g.project, slug="bare"),
}


def test_a_sound_database_passes(gene):
    output = io.StringIO()
    call_command("verify", stdout=output)
    assert output.getvalue() == "No faults in 2 skills, 4 revisions, 5 blobs, 1 evaluation, 3 selections.\n"


@pytest.mark.parametrize("words", DAMAGE)
def test_damage_is_found(gene, words):
    connection.check_constraints()
    drop_triggers()
    assert not any(words in fault for fault in find_faults())
    DAMAGE[words](gene)
    assert any(words in fault for fault in find_faults())


def test_a_dangling_reference_is_found(gene):
    Gene.objects.filter(pk=gene.pk).update(git_revision_id="gone")
    assert f"Gene {gene.pk}: its git revision gone does not exist." in list(find_faults())
    Gene.objects.update(git_revision=None)


def test_missing_guards_fail_the_command(db):
    drop_triggers()
    with connection.cursor() as cursor:
        cursor.execute("DROP INDEX one_active_selection")
    output = io.StringIO()
    with pytest.raises(CommandError, match="faults"):
        call_command("verify", stdout=output)
    assert "Trigger skills_blob_no_update is missing" in output.getvalue()
    assert "Constraint one_active_selection is missing" in output.getvalue()
