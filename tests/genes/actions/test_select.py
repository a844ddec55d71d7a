import pytest

from genes.actions.retire import set_retired
from genes.actions.rollback import rollback
from genes.actions.select import select
from genes.actions.switch import set_archived, set_enabled
from skills.access import OPERATOR, Actor
from skills.errors import Conflict, Forbidden, Invalid, NotFound, Stale
from tests.factories import build_context, fresh, make_gene, make_live, revise, skill_md


def go_back(gene):
    seen = fresh(gene).selection_id
    return rollback(gene=gene, reason="Undo", actor=OPERATOR, expected_selection_id=seen).selected_revision


def retire(revision, retired=True):
    set_retired(gene=revision.gene, revision=revision, retired=retired, reason="Not this", actor=OPERATOR)


def test_a_new_revision_changes_nothing_until_it_is_selected(project, gene):
    before = build_context(project.pk)
    revision = revise(gene, "Check the moon first.")
    assert build_context(project.pk) == before

    make_live(revision)

    assert build_context(project.pk)[0]["content"] == skill_md("Check the moon first.")
    assert go_back(gene).version == 1
    assert build_context(project.pk) == before


def test_rollback_is_a_stack(gene):
    a, (b, c, d) = gene.live_revision, [revise(gene, text) for text in "BCD"]
    make_live(b)
    make_live(c)
    assert go_back(gene) == b
    make_live(d)
    assert [go_back(gene), go_back(gene)] == [b, a]
    with pytest.raises(Conflict, match="no earlier selection"):
        go_back(gene)


def test_rollback_skips_retired_revisions(gene):
    b, c = revise(gene, "B"), revise(gene, "C")
    make_live(b)
    make_live(c)
    retire(b)
    assert go_back(gene).version == 1


def test_rollback_refuses_a_target_other_than_the_one_shown(gene):
    b, c = revise(gene, "B"), revise(gene, "C")
    make_live(b)
    seen = make_live(c)
    retire(b)
    with pytest.raises(Stale, match="now leads to v1"):
        rollback(gene=gene, reason="Undo", actor=OPERATOR, expected_selection_id=seen.pk, expected_target_id=b.pk)
    assert fresh(gene).live_revision == c


def test_a_stale_selection_keeps_the_teammates_choice(gene):
    theirs, mine = revise(gene, "Theirs"), revise(gene, "Mine")
    make_live(theirs, reason="Shorter")
    with pytest.raises(Stale, match=r"made v2 live.*Shorter"):
        select(gene=gene, revision=mine, reason="Mine", actor=OPERATOR, expected_selection_id=gene.selection_id)
    assert fresh(gene).live_revision == theirs


def test_expecting_no_selection_is_stale_once_there_is_one(gene):
    with pytest.raises(Stale):
        select(gene=gene, revision=revise(gene, "B"), reason="First", actor=OPERATOR, expected_selection_id=None)


def test_selecting_what_is_live_changes_nothing(gene):
    selection, made = select(gene=gene, revision=gene.live_revision, reason="Again", actor=OPERATOR)
    assert (selection, made, gene.selections.count(), gene.events.count()) == (gene.selection, False, 1, 1)


@pytest.mark.parametrize("reason", ["", " \n", "a\0b"])
def test_a_selection_needs_a_reason(gene, reason):
    with pytest.raises(Invalid, match="reason"):
        make_live(revise(gene, "B"), reason=reason)


def test_only_a_reviewer_of_the_project_selects(project, gene):
    with pytest.raises(Forbidden):
        make_live(revise(gene, "B"), actor=Actor("editor", "user:1", "editor", project.pk))
    assert fresh(gene).live_revision.version == 1


def test_another_genes_revision_is_refused(project, gene):
    with pytest.raises(NotFound):
        select(gene=gene, revision=make_gene(project, "knots").live_revision, reason="Oops", actor=OPERATOR)


def test_a_retired_revision_can_be_selected_once_restored(gene):
    revision = revise(gene, "B")
    retire(revision)
    with pytest.raises(Conflict, match="retired"):
        make_live(revision)
    retire(revision, retired=False)
    assert make_live(revision).selected_revision == revision


def test_the_live_revision_cannot_be_retired(gene):
    with pytest.raises(Conflict, match="is live"):
        retire(gene.live_revision)


def test_switching_off_and_archiving_are_recorded_and_can_be_undone(project, gene):
    before = build_context(project.pk)
    set_enabled(gene=gene, enabled=False, reason="Noisy", actor=OPERATOR)
    assert build_context(project.pk) == []
    set_enabled(gene=gene, enabled=True, reason="Fixed", actor=OPERATOR)
    set_archived(gene=gene, archived=True, reason="Unused", actor=OPERATOR)
    assert build_context(project.pk) == []
    set_archived(gene=gene, archived=False, reason="Needed", actor=OPERATOR)

    assert build_context(project.pk) == before
    kinds = list(gene.events.order_by("pk").values_list("kind", flat=True))
    assert kinds == ["select", "disable", "enable", "archive", "restore_skill"]
