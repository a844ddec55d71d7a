import pytest
from django.db import IntegrityError, connection, transaction
from django.db.models import Q, UniqueConstraint
from django.db.models.functions import Lower

from genes.actions.evaluate import record_evaluation
from genes.models import Event, GeneEvaluation, GeneRevision, GeneSelection
from skills.access import OPERATOR
from skills.models import Blob, Snapshot
from skills.sql import run_sql
from skills.triggers import install_triggers, missing_triggers, rewriting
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


def test_the_guard_is_back_after_a_rewrite_whether_or_not_it_succeeds():
    with rewriting(GeneRevision):
        assert GeneRevision.objects.update(mutation_reason="Erased") == 2
        refused("DELETE FROM genes_generevision")
        refused("UPDATE genes_event SET reason = 'x'")
    with pytest.raises(ZeroDivisionError), rewriting(GeneRevision):
        GeneRevision.objects.update(mutation_reason=str(1 / 0))
    assert missing_triggers() == []
    refused("UPDATE genes_generevision SET mutation_reason = 'x'")


@pytest.mark.parametrize(
    "key",
    [
        UniqueConstraint(fields=["actor"], condition=Q(reason="it's 100%"), name="key"),
        UniqueConstraint(
            fields=["actor"], condition=~Q(reason__in=["", "other"]) & Q(kind="gene") | Q(id=0), name="key"
        ),
        UniqueConstraint(Lower("actor"), condition=Q(gene=None, reason__startswith="it"), name="key"),
    ],
)
def test_a_partial_unique_key_refuses_only_the_rows_that_it_covers(key, monkeypatch):
    def add(reason):
        with transaction.atomic():
            Event.objects.create(kind="gene", actor="ada", reason=reason)

    monkeypatch.setattr(Event._meta, "constraints", [key])
    connection.check_constraints()
    run_sql(str(key.create_sql(Event, connection.schema_editor())).replace("%", "%%"))
    install_triggers()
    for reason in ("other", "other", "it's 100%", "other"):
        add(reason)
    with pytest.raises(IntegrityError, match="append-only" if connection.vendor == "sqlite" else "duplicate"):
        add("it's 100%")
