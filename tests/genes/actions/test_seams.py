"""Where one feature's decision meets another feature's state."""

import pytest

from genes.actions.describe import describe_gene
from genes.actions.review import REJECT, SELECT, Seen, decide
from genes.actions.settings import configure_project
from genes.actions.start_experiment import Entrant, start_experiment
from genes.actions.switch import set_archived
from genes.actions.withdraw import withdraw_evaluation
from skills.access import OPERATOR
from skills.errors import Conflict
from tests.evidence import live, score
from tests.factories import fresh, make_gene, make_live, revise

WHY = {"reason": "Agreed", "actor": OPERATOR}


def test_only_a_decision_on_its_own_skill_ends_an_experiment(project, gene):
    other = make_gene(project, "other")
    arms = [Entrant(gene.live_revision), Entrant(revise(gene, "Rival."))]
    experiment = start_experiment(gene=gene, name="Tone", arms=arms, **WHY)
    seen = [Seen(revise(each, "Newer.").pk, each.selection_id) for each in (gene, other)]
    with pytest.raises(Conflict, match=r"Nothing was decided, because of tide-table.*experiment 'Tone'"):
        decide(project=project, seen=seen, verdict=SELECT, **WHY)
    assert (live(gene), live(other), fresh(gene).experiment) == (1, 1, experiment)

    decide(project=project, seen=seen, verdict=REJECT, **WHY)
    decide(project=project, seen=[Seen(arms[1].revision.pk, gene.selection_id)], verdict=SELECT, **WHY)
    assert (live(gene), fresh(gene).experiment) == (2, None)


@pytest.mark.parametrize("status", ["active", "deprecated"])
def test_restoring_a_skill_restores_its_status(gene, status):
    describe_gene(gene=gene, owner="", status=status, **WHY)
    set_archived(gene=gene, archived=True, **WHY)
    set_archived(gene=gene, archived=False, **WHY)
    assert fresh(gene).status == status


def test_a_withdrawn_result_does_not_hold_the_projects_gate_to_its_suite(project, gene):
    configure_project(project=project, name=project.name, actor=OPERATOR, require_evaluation=True)
    candidate = revise(gene, "Better.")
    mistakes = [score(gene.live_revision, 90, dataset_ref="typo") for _ in range(2)]
    score(candidate, 95)
    for mistake in mistakes:
        with pytest.raises(Conflict, match="passing evaluation on typo"):
            make_live(candidate)
        withdraw_evaluation(gene=gene, evaluation_id=mistake.pk, **WHY)
    assert make_live(candidate).selected_revision == candidate


def test_the_admins_select_warns_of_a_dropped_hotfix_and_an_ended_experiment(admin_client, gene):
    def asked(revision):
        choice = {"action": "select", "_selected_action": revision.pk}
        return admin_client.post("/admin/genes/generevision/", choice).text

    sibling, hotfix = revise(gene, "From git."), revise(gene, "Hotfix.")
    assert "v1 is live; v2 will be.</p>" in asked(sibling)
    make_live(hotfix)
    start_experiment(gene=gene, name="Tone", arms=[Entrant(hotfix), Entrant(sibling)], **WHY)
    assert "may drop live changes. This ends the experiment" in asked(sibling)
