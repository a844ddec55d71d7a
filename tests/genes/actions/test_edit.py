import pytest

from genes.actions.edit import edit
from genes.actions.start_experiment import Entrant, start_experiment
from skills.access import OPERATOR, Actor
from skills.errors import Conflict, Forbidden, Invalid
from tests.factories import as_files, fresh, make_live, revise, skill_md


def save(gene, role="reviewer", body="Better steps.", reason="Clearer", parent=None):
    """Saves from `gene` as it was loaded, whatever has happened since."""
    return edit(
        gene=gene,
        parent=parent or gene.live_revision,
        changes=as_files({"SKILL.md": skill_md(body)}),
        reason=reason,
        actor=Actor("ana", "user:1", role, gene.project_id),
        expected_selection_id=gene.selection_id,
    )


@pytest.fixture
def auto(project):
    project.manual_edit_auto_select = True
    project.save()


def test_an_edit_waits_by_default(gene):
    saved = save(gene)
    assert (saved.live, saved.revision.origin, saved.revision.mutation_reason) == (False, "manual_edit", "Clearer")
    assert (fresh(gene).waiting_revision, fresh(gene).live_revision) == (saved.revision, gene.live_revision)


def test_auto_select_records_its_policy_and_reason(gene, auto):
    saved, selection = save(gene), fresh(gene).selection
    assert saved.live and selection.selected_revision == saved.revision
    assert (selection.policy, selection.reason) == ("manual_edit_auto_select", "User edited skill content")
    assert selection.selected_by == "ana"


def test_auto_select_is_not_for_an_editor(gene, auto):
    assert save(gene, "editor").revision == fresh(gene).waiting_revision
    assert fresh(gene).selection == gene.selection


def test_auto_select_keeps_a_selection_that_the_editor_did_not_see(gene, auto):
    hotfix = make_live(revise(gene, "Hotfix."))
    saved = save(gene)
    assert "made v2 live" in saved.refusal
    assert (fresh(gene).selection, fresh(gene).waiting_revision) == (hotfix, saved.revision)


def test_auto_select_does_not_drop_a_hotfix(gene, auto):
    hotfix = make_live(revise(gene, "Hotfix."))
    saved = save(fresh(gene), parent=gene.live_revision)
    assert "does not descend from the live revision" in saved.refusal
    assert (fresh(gene).selection, fresh(gene).waiting_revision) == (hotfix, saved.revision)


def test_auto_select_does_not_end_an_experiment(gene, auto):
    arms = [Entrant(gene.live_revision), Entrant(revise(gene, "Rival."))]
    experiment = start_experiment(gene=gene, name="Tone", arms=arms, reason="Compare", actor=OPERATOR)
    assert "would end the experiment 'Tone'" in save(gene).refusal
    assert (fresh(gene).selection, fresh(gene).experiment) == (gene.selection, experiment)


def test_the_revision_is_kept_when_select_refuses(gene, auto, monkeypatch):
    def refuse(*args, **options):
        raise Conflict("Not now.")

    monkeypatch.setattr("genes.actions.select.require_selectable", refuse)
    saved = save(gene)
    assert (saved.refusal, fresh(gene).waiting_revision) == ("Not now.", saved.revision)
    assert fresh(gene).selection == gene.selection


@pytest.mark.parametrize("selects", [False, True])
def test_a_save_that_is_sent_twice_counts_once(gene, project, selects):
    project.manual_edit_auto_select = selects
    project.save()
    assert save(gene) == save(gene)
    assert fresh(gene).latest_version == 2


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"body": "Follow the steps."}, Invalid, "Nothing has changed since v1"),
        ({"reason": " "}, Invalid, "reason"),
        ({"role": "viewer"}, Forbidden, "editor role"),
    ],
)
def test_a_refused_edit_stores_nothing(gene, options, error, words):
    with pytest.raises(error, match=words):
        save(gene, **options)
    assert gene.revisions.count() == 1
