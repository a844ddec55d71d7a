from genes.actions.retire import set_retired
from skills.access import OPERATOR
from tests.factories import fresh, make_gene, make_live, revise


def waiting(gene):
    return fresh(gene).waiting_revision


def test_a_new_skill_waits(project):
    assert waiting(make_gene(project, live=False)).version == 1


def test_rejecting_a_tip_does_not_bring_its_ancestor_forward(gene):
    tip = revise(gene, "C", parent=revise(gene, "B"))
    assert waiting(gene) == tip
    set_retired(gene=gene, revision=tip, retired=True, reason="No", actor=OPERATOR)
    assert waiting(gene) is None


def test_siblings_wait_one_after_the_other(gene):
    first, second = revise(gene, "B"), revise(gene, "C")
    assert waiting(gene) == second
    make_live(second)
    assert waiting(gene) == first


def test_what_equals_the_live_content_does_not_wait(gene):
    revise(gene, "Follow the steps.", parent=revise(gene, "B"))
    assert waiting(gene) is None


def test_a_trial_neither_waits_nor_hides_its_parent(gene):
    tip = revise(gene, "B")
    revise(gene, "Round 1", parent=tip, trial=True)
    assert waiting(gene) == tip


def test_both_parents_of_a_merge_stop_waiting(gene):
    ours, theirs = revise(gene, "B"), revise(gene, "C")
    make_live(revise(gene, "B and C", parent=ours, joins=[(theirs, "merge")]))
    assert waiting(gene) is None
