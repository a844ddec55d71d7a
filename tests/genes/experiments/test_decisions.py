"""How an experiment and the other decisions bear on each other."""

import pytest
from django.utils import timezone

from genes.actions.retire import set_retired
from genes.actions.rollback import rollback
from genes.actions.switch import set_archived
from genes.past import standings
from genes.verify import find_faults
from skills.access import OPERATOR
from skills.errors import Conflict
from skills.models import Arm
from tests.experimenting import play, start, stop
from tests.factories import fresh, make_live, revise

WHY = {"reason": "Because", "actor": OPERATOR}


@pytest.mark.parametrize(
    ("decide", "cause"),
    [
        (lambda gene: make_live(revise(gene, "Third.")), "v3 went live"),
        (lambda gene: rollback(gene=gene, expected_selection_id=gene.selection_id, **WHY), "v1 went live"),
        (lambda gene: set_archived(gene=gene, archived=True, **WHY), "the skill was archived"),
    ],
)
def test_a_selection_a_rollback_or_archiving_ends_it(gene, second, decide, cause):
    make_live(second)
    experiment = start(gene.live_revision, second)
    play(experiment, (3, 2), (3, 1))
    during = timezone.now()

    decide(fresh(gene))

    experiment.refresh_from_db()
    assert experiment.stop_reason == f"Ended because {cause}."
    assert (Arm.objects.count(), gene.evaluations.count()) == (0, 2)
    assert [standings([gene.pk], moment)[0].in_experiment for moment in (during, timezone.now())] == [True, False]
    assert list(find_faults()) == []


def test_selecting_what_is_live_leaves_it_running(gene, experiment):
    make_live(gene.live_revision)

    assert fresh(gene).experiment == experiment


def test_an_arm_cannot_be_retired_while_it_runs(gene, second, experiment):
    with pytest.raises(Conflict, match="v2 is an arm"):
        set_retired(gene=gene, revision=second, retired=True, **WHY)
    stop(experiment)

    set_retired(gene=gene, revision=second, retired=True, **WHY)
    assert fresh(gene).waiting_revision is None


def test_an_arm_must_pass_the_gate(project, gene, second):
    project.require_evaluation = True
    project.save()

    with pytest.raises(Conflict, match="The gate needs a passing evaluation"):
        start(gene.live_revision, second)
    assert not Arm.objects.exists()
