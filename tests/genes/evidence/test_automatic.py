from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from genes.actions.evaluate import record_evaluations
from genes.actions.rollback import rollback
from genes.actions.start_experiment import Entrant, start_experiment
from genes.evidence.automatic import outlook
from genes.evidence.cache import ledger_of
from genes.jobs import Job
from genes.models import Run
from skills.access import OPERATOR, Actor, user_actor
from skills.errors import Forbidden
from tests.evidence import SUITE, configure, live, result, score, token_actor
from tests.factories import fresh, make_gene, make_live, make_member, revise


@pytest.fixture
def ci(project):
    return token_actor(project)


@pytest.fixture
def gene(gene, ci):
    score(gene.live_revision, 85, actor=ci)
    configure(gene, suite=SUITE, trusted=[ci.key], automatic=True, guard=True)
    return gene


@pytest.fixture
def ada(project):
    user = make_member(project, "owner", "ada")
    user.email = "Ada@example.com"
    user.save()
    return user_actor(user, "owner", project.pk)


def unmet(gene):
    return [each.name for each in outlook(fresh(gene), ledger_of(fresh(gene))).conditions if not each.met]


def test_it_is_off_by_default(project, ci):
    other = make_gene(project, "other")
    configure(other, suite=SUITE, trusted=[ci.key])
    score(revise(other, "B"), 99, actor=ci)
    assert (live(other), unmet(other)) == (1, ["An audit record"])
    with pytest.raises(Forbidden):
        configure(other, ci, automatic=True)
    configure(other, automatic=True)
    assert live(other) == 2


def test_a_better_revision_goes_live_with_its_evidence(gene, ci):
    score(revise(gene, "Worse"), 82, actor=ci)
    evaluation = score(revise(gene, "Better"), 95, actor=ci)

    selection = fresh(gene).selection
    assert (live(gene), selection.policy, selection.selected_by) == (3, "best_score", "Automatic selection")
    assert selection.evidence["evaluations"][0]["evaluation_id"] == evaluation.pk
    assert len(selection.evidence["conditions"]) == 5


@pytest.mark.parametrize(
    ("fields", "condition"),
    [
        ({"passes": 29, "of": 29}, "Enough samples"),
        ({"passes": 95, "result_json": {}}, "Failures classified"),
        ({"passes": 95, "result_json": {}, "failure_count": None}, "Failures classified"),
        ({"passes": 95, "result_json": {"failure_classes": {"slow": 4}}}, "Failures classified"),
    ],
)
def test_an_unmet_condition_holds_it_back(gene, ci, fields, condition):
    score(revise(gene, "B"), actor=ci, **fields)
    assert (live(gene), unmet(gene)) == (1, [condition])


def test_it_waits_for_every_metric_that_judged_the_live_revision(gene, ci):
    safe = {"metric_name": "safety_failures", "score": 0, "threshold": 0, "actor": ci}
    score(gene.live_revision, 100, **safe)
    second = revise(gene, "B")
    score(second, 99, actor=ci)
    assert (live(gene), unmet(gene)) == (1, ["Evaluation data"])
    score(second, 100, **safe)
    assert live(gene) == 2


def test_it_never_makes_the_first_selection(project, ci):
    other = make_gene(project, "other", live=False)
    configure(other, suite=SUITE, trusted=[ci.key], automatic=True)
    score(other.waiting_revision, 99, actor=ci)
    assert (fresh(other).selection, unmet(other)) == (None, ["A way back"])


def test_it_does_not_end_an_experiment(gene, ci):
    arms = [Entrant(gene.live_revision), Entrant(revise(gene, "B"))]
    start_experiment(gene=gene, name="Both", arms=arms, reason="Try both", actor=OPERATOR)
    score(arms[1].revision, 99, actor=ci)
    assert (live(gene), unmet(gene)) == (1, ["A way back"])


def test_an_editor_cannot_get_their_revision_live_by_posting_scores(project, gene, ci):
    editor = token_actor(project, name="editor")
    own = revise(gene, "Mine", actor=editor)
    score(own, 82, actor=ci)
    score(own, 100, actor=editor, evaluated_at=timezone.now() + timedelta(minutes=4))
    score(own, 100, actor=editor, dataset_ref="easy")
    score(gene.live_revision, 0, actor=editor)
    score(gene.live_revision, 85, actor=ci, metric_name="stability", threshold=None)
    assert live(gene) == 1


@pytest.mark.parametrize("writes", ["person", "token", "git"])
@pytest.mark.parametrize("submits", ["person", "token", "token's token", "run"])
def test_trust_does_not_cover_ones_own_revision(project, gene, ada, writes, submits):
    owner_token = token_actor(project, "owner", made_by=ada)
    faces = {
        "person": ada,
        "token": token_actor(project, made_by=ada),
        "token's token": token_actor(project, made_by=owner_token),
        "git": Actor("Ada", "git:ada@example.com"),
        "run": Job(Run(project=project, started_by=ada.name, starter_key=ada.key), print).actor,
    }
    configure(gene, trusted=[faces[submits].key])

    score(revise(gene, "Mine", actor=faces[writes]), 100, actor=faces[submits])
    assert live(gene) == 1
    score(revise(gene, "Someone else's"), 100, actor=faces[submits])
    assert live(gene) == 3


def test_a_trusted_author_cannot_win_by_marking_down_the_rival(gene, ci, ada):
    configure(gene, trusted=[ci.key, ada.key])
    score(revise(gene, "Mine", actor=ada), 82, actor=ci)
    score(gene.live_revision, 0, actor=ada)
    assert (live(gene), unmet(gene)) == (1, ["Evaluation data"])


def test_seesawing_scores_do_not_make_it_oscillate(gene, ci):
    first, second = gene.live_revision, revise(gene, "B")
    for _ in range(3):
        for revision, passes in ((second, 95), (first, 99), (second, 10), (second, 100), (first, 85)):
            score(revision, passes, actor=ci)
    history = gene.selections.order_by("selected_at").values_list("selected_revision__version", "selected_by")
    assert list(history)[1:] == [(2, "Automatic selection"), (1, "Guard")]


def test_it_keeps_to_a_persons_later_decision(gene, ci):
    second = revise(gene, "B")
    score(second, 95, actor=ci)
    passed_over, stale = revise(gene, "C"), revise(gene, "D", parent=gene.live_revision)
    score(passed_over, 90, actor=ci)
    rollback(gene=gene, reason="Odd", actor=OPERATOR, expected_selection_id=fresh(gene).selection_id)
    for revision in (second, passed_over, revise(gene, "B")):
        score(revision, 100, actor=ci)
    assert live(gene) == 1

    hotfix = revise(gene, "Hotfix")
    make_live(hotfix)
    score(stale, 100, actor=ci)
    assert live(gene) == hotfix.version
    score(revise(gene, "On top of the hotfix"), 100, actor=ci)
    assert live(gene) == hotfix.version + 1


def test_it_does_not_go_back_from_a_live_revision_that_the_new_suite_has_not_measured(gene, ci):
    second, third = revise(gene, "B"), revise(gene, "C")
    score(third, 95, actor=ci)
    configure(gene, suite=SUITE._replace(dataset_version="2"))
    score(second, 90, actor=ci, dataset_version="2")
    assert live(gene) == 3
    score(third, 85, actor=ci, dataset_version="2")
    assert live(gene) == 2


def test_the_shown_outlook_follows_who_is_behind_a_key(gene, ada):
    configure(gene, trusted=[ada.key], automatic=False)
    score(revise(gene, "Mine", actor=Actor("Ada", "git:ada@example.org")), 100, actor=ada)
    assert unmet(gene) == ["An audit record"]
    User.objects.update(email="ada@example.org")
    assert "Evaluation data" in unmet(gene)


def test_a_batch_is_weighed_as_a_whole(gene, ci):
    second = revise(gene, "B")
    results = [result(90, revision=second), result(99, revision=gene.live_revision)]
    record_evaluations(gene=gene, results=results, actor=ci)
    assert live(gene) == 1


def test_the_guard_needs_a_trusted_failure_with_enough_samples(gene, ci):
    second = revise(gene, "B")
    make_live(second)
    score(second, 0)
    score(second, 0, of=5, actor=ci)
    score(second, 0, actor=ci, dataset_version="2")
    assert live(gene) == 2

    cause = score(second, 50, actor=ci)

    selection = fresh(gene).selection
    assert (live(gene), selection.policy, cause.pk in selection.reason) == (1, "rollback", True)


def test_the_guard_leaves_what_a_person_selected_knowing_that_it_fails(gene, ci):
    second = revise(gene, "B")
    score(second, 50, actor=ci)
    make_live(second)
    score(second, 40, actor=ci)
    assert live(gene) == 2


def test_the_guard_does_not_go_back_to_something_that_fails_too(gene, ci):
    second = revise(gene, "B")
    make_live(second)
    score(gene.live_revision, 10, actor=ci)
    score(second, 50, actor=ci)
    assert live(gene) == 2
