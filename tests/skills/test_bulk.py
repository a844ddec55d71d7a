"""The short ways to the database must store and read exactly what the ORM does."""

from datetime import UTC, datetime, timedelta, timezone

import pytest
from django.db import IntegrityError, connection, transaction
from django.forms.models import model_to_dict

from genes.models import Gene, Retirement
from skills.bulk import get_row, insert_rows, update_rows
from skills.models import Skill
from skills.sql import run_sql
from tests.factories import make_gene

MOMENTS = [
    datetime(2026, 3, 1, 12, 0, tzinfo=UTC),
    datetime(2026, 3, 1, 0, 30, 5, 120, tzinfo=timezone(timedelta(hours=8))),
]
METADATA = [{}, {"标签": ["é", 1.5, None, 2**70]}, "text", [], 7]


def stored(skill):
    columns = "project_uuid, CAST(created_at AS TEXT), CAST(metadata AS TEXT), enabled, snapshot_id, folded_slug"
    return run_sql(f"SELECT {columns} FROM skills_skill WHERE id = %s", skill.pk)[0]


@pytest.mark.parametrize("moment", MOMENTS)
@pytest.mark.parametrize("metadata", METADATA)
def test_rows_are_stored_and_read_as_the_orm_does(project, moment, metadata):
    quick, usual = (
        Skill(project=project, slug=slug, created_at=moment, metadata=metadata, enabled=False) for slug in ("Ab", "aB")
    )
    insert_rows([quick])
    usual.save()

    assert stored(quick) == stored(usual)
    read = get_row(Skill, quick.pk)
    assert model_to_dict(read) == model_to_dict(Skill.objects.get(pk=quick.pk))
    assert (read.project_id, read.created_at, read.metadata, read.enabled) == (project.pk, moment, metadata, False)


def test_an_update_writes_only_the_named_columns(project):
    skills = [Skill.objects.create(project=project, slug=slug, name="old") for slug in "ab"]
    for skill in skills:
        skill.name, skill.path = "new", "elsewhere"

    update_rows(skills, ["name"])

    assert list(Skill.objects.values_list("name", "path")) == [("new", "")] * 2


def test_each_row_gets_defaults_of_its_own(project):
    first, second = Skill(project=project), Skill(pk="chosen")
    first.metadata["key"] = "value"

    assert (second.metadata, second.id, second.source, second.repository_id) == ({}, "chosen", "manual", None)
    assert first.project_id == project.pk
    assert first.id != Skill().id


def test_a_misspelt_field_is_refused():
    with pytest.raises(TypeError, match="Gene has no field 'nmae'"):
        Gene(nmae="x")


def test_a_column_that_was_left_out_loads_when_it_is_asked_for(project):
    Skill.objects.create(project=project, slug="a", content="text")

    assert Skill.objects.only("slug").get().content == "text"


def test_percent_signs_are_read_as_in_djangos_cursor(db):
    sql = "SELECT '100%%s', CAST(%s AS TEXT)"
    with connection.cursor() as cursor:
        cursor.execute(sql, ["%s"])
        assert run_sql(sql, "%s") == cursor.fetchall() == [("100%s", "%s")]


def test_a_failure_is_djangos_own_error(project):
    insert_rows([Skill(project=project, slug="a")])

    with pytest.raises(IntegrityError), transaction.atomic():
        insert_rows([Skill(project=project, slug="a")])


def test_a_table_may_have_one_column(project):
    revision = make_gene(project, "tea").revisions.get()

    insert_rows([Retirement(revision=revision)])

    assert get_row(Retirement, revision.pk).revision == revision
