import csv
import io
import json
from uuid import UUID

import pytest
from django.core.management import CommandError, call_command

from genes.actions.migrate import begin_histories
from genes.actions.purge import purge_blob
from genes.actions.rollback import rollback
from genes.actions.switch import set_enabled
from genes.models import Gene, GeneRevision, GeneSelection
from genes.verify import find_faults
from skills.access import OPERATOR
from skills.models import Blob, Project, Skill
from skills.store import read_main
from tests.factories import build_context, fresh, make_gene, make_live, revise, skill_md

pytestmark = pytest.mark.django_db

PROJECT = "6f1c2a9e-3b7d-4e58-9a10-52c4d8e7f301"
TIDES = {
    "id": 7,
    "project_uuid": PROJECT,
    "slug": "tide-table",
    "name": "潮汐 Tides",
    "description": 'Says "high", then low',
    "source": "repo",
    "repo_id": "42",
    "commit_sha": "a" * 40,
    "blob_hash": "b" * 40,
    "content": "\ufeff" + skill_md("Trailing space \r\nand a \\n; a, b"),
    "metadata": {"license": "MIT", "weight": 1.5, "tags": ["a", None]},
    "enabled": True,
}
KNOTS = {**TIDES, "id": 8, "slug": "knots", "description": "", "content": "---\nunclosed", "enabled": False}


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def as_csv(rows, **dialect):
    file = io.StringIO(newline="")
    writer = csv.DictWriter(file, list(TIDES), **dialect)
    writer.writeheader()
    writer.writerows({**row, "metadata": json.dumps(row["metadata"]), "enabled": "ft"[row["enabled"]]} for row in rows)
    return file.getvalue()


def as_sqlite_json(rows):
    return json.dumps(
        [{**row, "metadata": json.dumps(row["metadata"]), "enabled": int(row["enabled"])} for row in rows]
    )


@pytest.fixture
def migrate(tmp_path):
    def run(text=None, *options):
        output, path = io.StringIO(), tmp_path / "export"
        path.write_bytes((text or "").encode())
        call_command("migrate_skills", *([] if text is None else [path]), *options, stdout=output, stderr=output)
        return output.getvalue()

    return run


def stored(slug):
    skill = Skill.objects.get(slug=slug)
    values = {column: getattr(skill, column) for column in TIDES if column != "project_uuid"}
    return values | {"id": int(skill.pk), "project_uuid": str(skill.project_id)}


@pytest.mark.parametrize(
    "write", [json.dumps, as_lines, as_sqlite_json, as_csv, lambda rows: "\ufeff" + as_csv(rows, delimiter=";")]
)
def test_every_value_is_kept(migrate, write):
    assert migrate(write([TIDES, KNOTS])) == "Migrated 2 skills into project default.\n"
    assert [stored("tide-table"), stored("knots")] == [TIDES, KNOTS]
    assert [skill["content"] for skill in build_context(UUID(PROJECT))] == [TIDES["content"]]
    assert list(find_faults()) == []


def test_a_row_gets_its_gene_revision_and_selection(migrate):
    migrate(as_lines([TIDES]))
    revision, selection = GeneRevision.objects.get(), GeneSelection.objects.get()
    assert (revision.origin, revision.skill_id, revision.skill_slug) == ("migration", "7", "tide-table")
    assert (revision.commit_sha, revision.blob_hash) == ("a" * 40, "b" * 40)
    assert read_main(revision.snapshot) == TIDES["content"].encode()
    assert (selection.active, selection.selected_revision, selection.policy) == (True, revision, "migration")
    assert selection.reason == "Initial gene selection from existing project_skill"


def test_missing_columns_come_from_the_frontmatter(migrate):
    output = migrate(as_lines([{"slug": "tides", "content": skill_md(), "colour": "red"}]), "--project", "port")
    skill = Skill.objects.get(project__slug="port")
    assert (skill.name, skill.description, skill.enabled) == ("tide-table", "Read a tide table.", True)
    assert "not loaded: 'colour'" in output


def test_whole_numbers_from_a_data_frame_lose_their_point(migrate):
    migrate(as_lines([{**TIDES, "id": 7.0, "repo_id": "42.0", "enabled": 1.0}]))
    assert stored("tide-table") == TIDES


def test_csv_nulls_are_empty(migrate):
    migrate("slug,content,repo_id,metadata,project_uuid\na,Text,NULL,\\N,NULL")
    assert Skill.objects.values_list("repo_id", "metadata").get() == ("", {})


def test_a_repeat_undoes_no_later_decision_and_rollback_restores_the_row(migrate):
    migrate(as_lines([TIDES]))
    gene = Gene.objects.get()
    selection = make_live(revise(gene, "Newer"))
    set_enabled(gene=gene, enabled=False, reason="Pause", actor=OPERATOR)

    assert migrate(as_csv([TIDES, KNOTS])) == "Migrated 1 skill into project default.\n1 row was migrated before.\n"
    assert fresh(gene).selection == selection
    rollback(gene=gene, reason="Back", actor=OPERATOR, expected_selection_id=selection.pk)
    assert stored("tide-table") == {**TIDES, "enabled": False}


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"content": "Other"}, "migrated before with another content"),
        ({"enabled": False}, "migrated before with another enabled"),
        ({"slug": "other"}, "id: '7' already belongs"),
        ({"slug": "Tide-Table", "id": 9}, "already has a skill"),
    ],
)
def test_a_row_never_overwrites_a_skill(migrate, change, error):
    migrate(as_lines([TIDES]))
    with pytest.raises(CommandError, match=f"Line 2: .*{error}"):
        migrate(as_lines([KNOTS, {**TIDES, **change}]))
    assert Skill.objects.count() == 1
    assert stored("tide-table") == TIDES


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"slug": None}, "slug: is missing"),
        ({"slug": "../up"}, "slug: '../up' is not safe"),
        ({"slug": "TIDE-table"}, "slug: 'TIDE-table' is also on line 1"),
        ({"id": "7"}, "id: '7' is also on line 1"),
        ({"id": "a/b"}, "id: 'a/b' cannot be part of a URL"),
        ({"repo_id": "1.23457E+17"}, "repo_id: .* has been rounded"),
        ({"content": " "}, "content: must not be blank"),
        ({"content": "a\0"}, "content: holds a NUL"),
        ({"content": "a" * 3_000_000}, "SKILL.md has 3,000,000 bytes"),
        ({"name": ["a"]}, "name: must be text"),
        ({"metadata": "{oops"}, "metadata: is not valid JSON"),
        ({"metadata": {"a": float("nan")}}, "metadata.a: must be a finite number"),
        ({"metadata": {"\ud800": 1}}, "metadata.*: holds half"),
        ({"enabled": "maybe"}, "enabled: 'maybe' is neither"),
        ({"project_uuid": "12"}, "project_uuid: '12' is not a UUID"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_loaded(migrate, change, error):
    with pytest.raises(CommandError, match=f"Line 2: {error}"):
        migrate(as_lines([TIDES, {**KNOTS, **change}]))
    assert not (Skill.objects.exists() or Project.objects.exists() or Blob.objects.exists())


def test_rows_keep_their_own_projects(migrate, project):
    migrate(as_lines([TIDES, {**TIDES, "id": 9, "project_uuid": None}]))
    assert dict(Skill.objects.values_list("pk", "project__slug")) == {"7": "default-6f1c2a9e", "9": "default"}


def test_a_dry_run_changes_nothing(migrate):
    assert migrate(as_lines([TIDES]), "--dry-run") == "Would migrate 1 skill into project default.\n"
    assert not Project.objects.exists()


def test_skills_already_in_the_table_get_their_genes(migrate, project, gene):
    Skill.objects.create(project=project, slug="old", name="Old", content="Text", metadata={"a": 1})
    assert migrate() == "Migrated 1 skill into project default.\n"
    assert build_context(project.pk)[0]["name"] == "Old"
    assert migrate().startswith("Nothing to migrate")
    assert list(find_faults()) == []


def test_a_row_that_is_already_in_the_table_is_not_loaded_twice(migrate, project):
    Skill.objects.create(project=project, slug="old", content="Text")
    with pytest.raises(CommandError, match="another content"):
        migrate("slug,content\nold,Other")
    assert not Gene.objects.exists()
    assert migrate("slug,content\nold,Text") == "Migrated 1 skill into project default.\n1 row was migrated before.\n"


@pytest.fixture
def one_row_a_batch(monkeypatch):
    monkeypatch.setattr("skills.batches.BATCH_BYTES", 1)


def test_a_bad_row_in_a_later_batch_keeps_the_first_from_being_stored(migrate, gene, one_row_a_batch):
    with pytest.raises(CommandError, match=r"Nothing was migrated.\nLine 3: slug"):
        migrate("slug,content\nfirst,Text\ntide-table,Text")
    assert Skill.objects.count() == 1


def test_a_slug_that_is_taken_between_batches_is_not_overwritten(migrate, project, one_row_a_batch, monkeypatch):
    def store_and_be_overtaken(*arguments):
        begin_histories(*arguments)
        make_gene(project, "second")

    monkeypatch.setattr("genes.actions.load_skills.begin_histories", store_and_be_overtaken)
    with pytest.raises(CommandError, match=r"stored so far are whole.*\nLine 3: slug"):
        migrate("slug,content\nfirst,Text\nSecond,Text")
    assert sorted(skill["slug"] for skill in build_context(project.pk)) == ["first", "second"]
    assert list(find_faults()) == []


def test_purged_content_does_not_come_back(migrate):
    migrate(as_lines([TIDES]))
    first = GeneRevision.objects.get()
    make_live(revise(first.gene, "Clean"))
    purge_blob(sha256=first.snapshot.main.sha256, reason="Leaked key", actor=OPERATOR)
    assert migrate(as_lines([TIDES])) == "1 row was migrated before.\n"
    with pytest.raises(CommandError, match="Line 1: content: was purged"):
        migrate(as_lines([{**TIDES, "id": 9, "slug": "copy"}]))
