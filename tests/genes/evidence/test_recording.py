from datetime import timedelta

import pytest
from django.utils import timezone

from genes.actions.evaluate import record_evaluations
from genes.actions.withdraw import withdraw_evaluation
from genes.evidence.metrics import METRICS
from genes.models import Event
from skills.access import OPERATOR
from skills.errors import Invalid
from tests.api_client import Api
from tests.evidence import advice, configure, result, score, token_actor
from tests.factories import make_live, revise

LOWER_IS_BETTER = {"failure_rate", "latency_ms", "false_trigger_rate", "rollback_rate", "cost", "safety_failures"}


@pytest.mark.parametrize("name", METRICS)
def test_passed_is_derived_in_the_metrics_direction(gene, name):
    verdicts = [score(gene.live_revision, passes, metric_name=name).passed for passes in (70, 80, 90)]
    assert verdicts == ([True, True, False] if name in LOWER_IS_BETTER else [False, True, True])


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"score": 0.5, "passed": True}, "0.5 misses the threshold 0.8"),
        ({"metric_name": "failure_rate", "passed": True}, "lower is better"),
        ({"score": 92}, "rate from 0 to 1"),
        ({"threshold": 85}, "threshold: task_success_rate is a rate"),
        ({"metric_name": "cost", "score": -1}, "must not be negative"),
        ({"direction": "lower"}, "higher is better"),
        ({"metric_name": "tone", "direction": "up"}, "must be higher or lower"),
    ],
)
def test_one_bad_result_refuses_the_batch(gene, fields, words):
    results = [result(90, revision=gene.live_revision), result(90, revision=gene.live_revision, **fields)]
    with pytest.raises(Invalid, match=words):
        record_evaluations(gene=gene, results=results, actor=OPERATOR)
    assert not gene.evaluations.exists()


def test_a_custom_metric_keeps_its_direction(gene):
    assert score(gene.live_revision, 90, metric_name="tokens").passed is None
    assert score(gene.live_revision, 90, metric_name="tokens", direction="lower").passed is False
    with pytest.raises(Invalid, match="lower is better"):
        score(gene.live_revision, 90, metric_name="tokens", direction="higher")


def test_a_key_counts_once_for_each_revision(project, gene):
    api, second = Api(project, "editor"), revise(gene, "B")

    def send(revision):
        body = {"evaluations": [result(90, revision_id=revision.pk)] * 2, "dedupe_key": "run 7"}
        return api.post(f"genes/{gene.pk}/evaluations/batch", body)

    first, again, other = send(second), send(second), send(gene.live_revision)
    assert [each.status_code for each in (first, again, other)] == [201, 200, 201]
    assert (again.json(), gene.evaluations.count()) == (first.json(), 4)


def test_an_untrusted_copy_does_not_swallow_the_trusted_one(project, gene):
    ci = token_actor(project)
    configure(gene, trusted=[ci.key])
    results = [result(90, revision=gene.live_revision)]
    made = [record_evaluations(gene=gene, results=results, actor=by, key="k").created for by in (OPERATOR, ci, ci)]
    assert made == [True, True, False]


def test_a_result_dated_ahead_does_not_outlive_the_next(gene):
    second = revise(gene, "B")
    score(second, 99, evaluated_at=timezone.now() + timedelta(minutes=4))
    score(second, 10)
    assert advice(gene).pick is None


def test_an_old_result_sent_late_does_not_replace_a_newer_one(gene):
    score(gene.live_revision, 10)
    score(gene.live_revision, 99, evaluated_at=timezone.now() - timedelta(days=1))
    assert advice(gene).pick is None


def test_a_withdrawn_result_stays_listed_and_stops_counting(project, gene):
    api, second = Api(project, "reviewer"), revise(gene, "B")
    kept, mistake = score(second, 90), score(second, 10)
    assert advice(gene).pick is None

    for _ in range(2):
        answer = api.post(f"genes/{gene.pk}/evaluations/{mistake.pk}/withdraw", {"reason": "Wrong model"}).json()

    listed = api.get(f"genes/{gene.pk}/evaluations").json()["items"]
    assert (listed[0], answer["withdrawal"]["reason"], listed[1]["withdrawal"]) == (answer, "Wrong model", None)
    assert (advice(gene).pick.version, Event.objects.filter(kind="withdraw").count()) == (2, 1)
    assert [each["evaluation_id"] for each in make_live(second).evidence["evaluations"]] == [kept.pk]


def test_withdrawing_needs_a_reason(gene):
    with pytest.raises(Invalid, match="reason"):
        withdraw_evaluation(gene=gene, evaluation_id=score(gene.live_revision, 9).pk, reason=" ", actor=OPERATOR)
