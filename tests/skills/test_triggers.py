import pytest
from django.db import IntegrityError, connection, transaction

from genes.actions.evaluate import record_evaluation
from genes.models import Event, GeneEvaluation, GeneRevision, GeneSelection
from skills.access import OPERATOR
from skills.models import Blob, Snapshot
from skills.triggers import missing_triggers
from tests.factories import make_live, revise

REWRITES = {
    Blob: {"data": b"x"},
    Snapshot: {"files": []},
    GeneRevision: {"mutation_reason": "x"},
    GeneEvaluation: {"score": 0.1},
    GeneSelection: {"reason": "x", "active": False},
    Event: {"reason": "x"},
}


@pytest.fixture(autouse=True)
def history(gene):
    revision = revise(gene, "B")
    record_evaluation(
        gene=gene, revision=revision, actor=OPERATOR, eval_name="e", metric_name="task_success_rate", score=1
    )
    make_live(revision)


def refused(sql):
    with pytest.raises(IntegrityError, match="append-only"), transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
        cursor.execute(sql)


def test_migrating_installs_every_trigger():
    assert missing_triggers() == []


@pytest.mark.parametrize("model", REWRITES)
def test_history_cannot_be_changed_or_deleted(model):
    with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
        model.objects.update(**REWRITES[model])
    refused(f"DELETE FROM {model._meta.db_table}")


@pytest.mark.parametrize("model", [GeneRevision, GeneSelection, Event])
def test_history_cannot_be_replaced_or_truncated(model):
    table = model._meta.db_table
    if connection.vendor == "sqlite":
        refused(f"INSERT OR REPLACE INTO {table} SELECT * FROM {table}")
    else:
        refused(f"TRUNCATE {table} CASCADE")


def test_a_selection_cannot_be_switched_back_on():
    refused("UPDATE genes_geneselection SET active = TRUE WHERE NOT active")


def test_a_gene_has_one_active_selection(gene):
    with pytest.raises(IntegrityError), transaction.atomic():
        GeneSelection.objects.create(gene=gene, selected_revision=gene.live_revision, project=gene.project)
