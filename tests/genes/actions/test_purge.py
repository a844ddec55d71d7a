import hashlib
import random
import subprocess
from pathlib import Path

import pytest
from django.db import connection

from genes.actions.purge import purge_blob
from genes.actions.retire import set_retired
from genes.actions.rollback import rollback
from genes.actions.switch import set_enabled
from genes.models import Event
from genes.verify import find_faults
from skills.access import OPERATOR, Actor
from skills.errors import Conflict, Forbidden, Invalid
from skills.store import read_blobs
from tests.evidence import advice, score
from tests.factories import build_context, fresh, make_gene, make_live, revise

# Random, so that compression leaves it recognisable in the database file.
SECRET = random.Random(1).randbytes(20_000)
SHA256 = hashlib.sha256(SECRET).hexdigest()


@pytest.fixture
def leak(gene):
    return revise(gene, files={".env": SECRET})


def purge(actor=OPERATOR, reason="Leaked key"):
    return purge_blob(sha256=SHA256, reason=reason, actor=actor)


def test_a_purge_erases_the_bytes_once_and_is_audited(gene, leak):
    context = build_context(gene.project_id)
    assert (purge(), purge()) == (True, False)
    assert read_blobs([SHA256]) == {}
    event = Event.objects.get(kind="purge")
    assert (event.gene, event.reason, event.data) == (gene, "Leaked key", {"sha256": SHA256, "versions": [2]})
    with pytest.raises(Conflict, match="purged"):
        make_live(leak)
    assert build_context(gene.project_id) == context
    assert list(find_faults()) == []


def test_a_rollback_passes_over_a_purged_revision(gene, leak):
    make_live(leak)
    clean = make_live(revise(gene, "Clean.", {".env": None}))
    purge()
    back = rollback(gene=gene, reason="Worse", actor=OPERATOR, expected_selection_id=clean.pk)
    assert back.selected_revision.version == 1


def test_a_purged_revision_neither_waits_nor_is_recommended_nor_comes_back(gene, leak):
    score(gene.live_revision, 85)
    score(leak, 99)
    assert (fresh(gene).waiting_revision, advice(gene).pick.version) == (leak, 2)
    purge()
    assert (fresh(gene).waiting_revision, advice(gene).pick.version) == (None, 1)
    with pytest.raises(Conflict, match="purged"):
        set_retired(gene=gene, revision=leak, retired=False, reason="Try again", actor=OPERATOR)


@pytest.mark.parametrize("carried_over", [False, True])
def test_a_new_revision_is_refused_rather_than_stored_without_the_file(gene, leak, carried_over):
    purge()
    with pytest.raises(Conflict, match=r"\.env was purged"):
        revise(gene, "Again.", **({"parent": leak} if carried_over else {"files": {".env": SECRET}}))
    assert gene.revisions.count() == 2
    assert revise(gene, files={".env": None}, parent=leak).version == 3


def test_a_file_that_is_live_anywhere_stays(project, leak):
    other = make_gene(project, "other", files={"key": SECRET})
    set_enabled(gene=other, enabled=False, reason="Off for now", actor=OPERATOR)
    with pytest.raises(Conflict, match="live in other"):
        purge()
    assert read_blobs([SHA256]) == {SHA256: SECRET}


def test_a_purge_needs_a_superuser_and_a_reason(project, leak):
    with pytest.raises(Forbidden):
        purge(actor=Actor("owner", "user:1", "owner", project.pk))
    with pytest.raises(Invalid):
        purge(reason=" ")
    assert read_blobs([SHA256]) == {SHA256: SECRET}


@pytest.mark.skipif(connection.vendor != "sqlite", reason="reads SQLite's files")
@pytest.mark.django_db(transaction=True)
def test_no_copy_stays_on_disk(leak):
    def on_disk():
        # In another process: closing a file here would release this process's SQLite locks on it.
        database = Path(connection.settings_dict["NAME"])
        return SECRET[-40:] in subprocess.check_output(["cat", *database.parent.glob(f"{database.name}*")])

    assert on_disk()
    purge()
    assert not on_disk()
