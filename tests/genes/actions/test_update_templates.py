import shutil

import pytest
from django.core.management import call_command

from genes import builtin
from genes.actions.new_skill import create_from_template
from genes.actions.switch import set_archived
from genes.actions.update_templates import update_templates
from skills.access import OPERATOR
from skills.store import read_main
from tests.factories import fresh, make_live, revise


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    """A template's SKILL.md, which a test may change as an upgrade would."""
    monkeypatch.setattr(builtin, "FOLDER", shutil.copytree(builtin.FOLDER, tmp_path / "builtin"))
    return builtin.FOLDER / "code-review" / "SKILL.md"


@pytest.fixture
def first(project, shipped):
    return create_from_template(project=project, template="code-review", name="our-review", actor=OPERATOR)


@pytest.mark.parametrize("template", builtin.template_names())
def test_a_template_makes_a_valid_skill_that_waits(project, template):
    revision = create_from_template(project=project, template=template, actor=OPERATOR)
    assert (revision.origin, revision.name, revision.warnings) == ("builtin_template", template, [])
    assert (fresh(revision.gene).waiting_revision, fresh(revision.gene).live_revision) == (revision, None)
    assert update_templates() == []


def test_a_newer_template_waits_once_as_a_child_of_the_last_one(first, shipped):
    ours = revise(first.gene, "Our own rules.")
    make_live(ours)
    original = shipped.read_bytes()
    shipped.write_bytes(original + b"Second.\n")
    [second] = update_templates()
    assert (second.parent_revision, second.origin, second.name) == (first, "builtin_template", "our-review")
    assert read_main(second.snapshot).endswith(b"Second.\n")
    assert (fresh(first.gene).waiting_revision, fresh(first.gene).live_revision) == (second, ours)
    assert update_templates() == []

    shipped.write_bytes(original)
    assert update_templates() == []
    shipped.write_bytes(original + b"Third.\n")
    assert [revision.parent_revision for revision in update_templates()] == [second]


def test_an_archived_skill_gets_it_once_restored(first, shipped):
    set_archived(gene=first.gene, archived=True, reason="Unused", actor=OPERATOR)
    shipped.write_bytes(shipped.read_bytes() + b"Second.\n")
    assert update_templates() == []
    set_archived(gene=first.gene, archived=False, reason="Wanted", actor=OPERATOR)
    assert len(update_templates()) == 1


def test_a_template_that_is_no_longer_shipped_is_left_alone(first, shipped):
    shutil.rmtree(shipped.parent)
    assert update_templates() == []


def test_nothing_new_takes_two_queries(first, django_assert_num_queries):
    with django_assert_num_queries(2):
        update_templates()


def test_a_sync_brings_it_and_is_then_silent(first, shipped, capsys):
    shipped.write_bytes(shipped.read_bytes() + b"Second.\n")
    call_command("sync_skills", "--dry-run")
    assert fresh(first.gene).latest_version == 1
    call_command("sync_skills")
    assert "our-review v2" in capsys.readouterr().out
    call_command("sync_skills")
    assert capsys.readouterr().out == ""
