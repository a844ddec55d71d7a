import random
from datetime import timedelta
from importlib import import_module

import pytest
from django.utils import timezone

from genes.actions.retire import set_retired
from genes.actions.rollback import rollback
from genes.actions.withdraw import withdraw_evaluation
from genes.evidence.cache import ledger_of
from genes.evidence.compare import compare
from genes.evidence.ledger import fresh_ledger
from genes.evidence.policies import POLICIES
from genes.models import LatestResult
from genes.verify.history import check_latest_results
from skills.access import OPERATOR
from skills.sql import run_sql
from tests.api_client import Api
from tests.evidence import SUITE, advice, configure, score, token_actor
from tests.factories import fresh, make_live, revise


def test_each_policy_has_its_own_pick(project, gene):
    best, cheap, quick, liked, flaky, newest, failed = (revise(gene, text) for text in "BCDEFGH")
    usual = {"cost": 5, "latency_ms_avg": 900}
    score(best, 99, **usual)
    score(cheap, 850, of=1000, cost=10, latency_ms_avg=900)
    score(quick, 85, cost=5, latency_ms_avg=100)
    score(flaky, 10, **usual)
    score(flaky, 85, cost=0.1)
    score(failed, 10, cost=0, latency_ms_avg=1)
    for revision, accepted in ((liked, 95), (newest, 81)):
        score(revision, 85, **usual)
        score(revision, accepted, metric_name="acceptance_rate")
    expected = {
        "manual": None,
        "latest_passed": newest.pk,
        "best_score": best.pk,
        "stable_low_cost": cheap.pk,
        "lowest_latency": quick.pk,
        "highest_acceptance_rate": liked.pk,
    }

    api, address = Api(project, "viewer"), f"genes/{gene.pk}/recommendation"

    assert {name: api.get(address, {"policy": name}).json()["revision_id"] for name in expected} == expected
    assert api.get(address).json()["revision_id"] == best.pk
    assert api.get(address, {"policy": "rollback"}).status_code == 422


def test_three_of_three_does_not_beat_95_of_100_and_every_loss_is_explained(gene):
    score(revise(gene, "B"), 3, of=3)
    score(revise(gene, "C"), 95)
    score(revise(gene, "D"), 50)
    for text in "EFG":
        revise(gene, text)

    assert advice(gene).reasons == [
        "v3 has the best score on tides (1): 95% of 100, so likely at least 88.8%. "
        "It is not compared with v1, which is live and has no such result.",
        "v2: a worse score than v3 (100% of 3, so likely at least 43.9%).",
        "v1, v5–v7: no result that counts on tides (1).",
        "v4: failed on task_success_rate, with 50% against a threshold of 80%.",
    ]


def test_a_rate_that_should_be_low_ranks_by_its_upper_end(gene):
    score(gene.live_revision, 0, of=3, metric_name="false_trigger_rate")
    score(revise(gene, "B"), 2, metric_name="false_trigger_rate")
    assert advice(gene).pick.version == 2


ORDER = [
    ("task_success_rate", 95, 90),
    ("failure_rate", 1, 2),
    ("cost", 1, 2),
    ("latency_ms", 1, 2),
    ("stability", 95, 90),
    ("acceptance_rate", 95, 90),
]


@pytest.mark.parametrize("deciding", range(len(ORDER) + 1))
def test_ties_follow_the_order_and_then_favour_what_is_live(gene, deciding):
    first, second = gene.live_revision, revise(gene, "B")
    for revision in (first, second):
        score(revision, 90, metric_name="user_satisfaction")
    configure(gene, suite=SUITE._replace(metric_name="user_satisfaction"))
    for place, (name, good, bad) in enumerate(ORDER):
        score(first, bad if place == deciding else good, metric_name=name)
        score(second, bad if place > deciding else good, metric_name=name)

    assert advice(gene).pick.version == (2 if deciding < len(ORDER) else 1)


def test_what_is_never_recommended(gene):
    score(gene.live_revision, 81)
    trial, retired, undone, unsafe = (revise(gene, text, trial=text == "B") for text in "BCDE")
    rollback(gene=gene, reason="Bad", actor=OPERATOR, expected_selection_id=make_live(undone).pk)
    set_retired(gene=gene, revision=retired, retired=True, reason="No", actor=OPERATOR)
    for revision in (trial, retired, undone, unsafe, revise(gene, "D")):
        score(revision, 100)
    score(unsafe, 100, metric_name="safety_failures", threshold=0)
    score(trial, 100, dataset_ref="evolver acceptance")

    assert advice(gene).reasons[1:] == [
        "v4, v6: this content was rolled back.",
        "v5: failed on safety_failures, with 1 against a threshold of 0.",
        "v3: retired.",
        "v2: only a trial round of the evolver.",
    ]


def test_the_suite_evaluated_last_decides_until_one_is_pinned(gene):
    score(gene.live_revision, 99)
    score(revise(gene, "B"), 85, dataset_version="2")
    assert advice(gene).pick.version == 2
    configure(gene, suite=SUITE)
    assert advice(gene).pick.version == 1


def test_a_custom_metric_without_a_direction_is_not_ranked(gene):
    score(gene.live_revision, 99, metric_name="tone", passed=True)
    assert advice(gene).reasons[1] == "v1: tone states no direction, so it is not ranked."


def test_the_recommendation_follows_every_change(gene):
    second = revise(gene, "B")
    assert advice(gene).pick is None
    score(second, 90)
    assert advice(gene).pick.version == 2
    set_retired(gene=gene, revision=second, retired=True, reason="No", actor=OPERATOR)
    assert advice(gene).pick is None


def test_settings_change_one_at_a_time_and_are_logged(project, gene):
    api, address = Api(project, "reviewer"), f"genes/{gene.pk}/policy"
    [own_key] = [key for key, name in api.get(address).json()["submitters"].items() if "reviewer-token" in name]
    api.post(address, {"reason": "Agreed", "suite": SUITE._asdict(), "trusted": [own_key]})

    answer = api.post(address, {"reason": "Ready", "automatic": True}).json()

    assert (answer["suite"], answer["trusted"], answer["automatic"]) == (SUITE._asdict(), [own_key], True)
    assert [each["met"] for each in answer["conditions"]] == [False, False, False, True, True]
    assert gene.events.filter(kind="policy").latest("pk").reason == "Ready (automatic selection on)"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"gate": True}, "needs a pinned suite"),
        ({"guard": True, "suite": {}}, "trusted submitter"),
        ({"automatic": True, "suite": {}, "trusted": ["operator"], "policy": "manual"}, "other than manual"),
        ({"trusted": ["token:999"]}, "token:999"),
        ({"min_samples": 0}, "min_samples"),
        ({"suite": {"metric_name": " "}}, "metric_name"),
    ],
)
def test_settings_that_make_no_sense_are_refused(project, gene, body, words):
    response = Api(project).post(f"genes/{gene.pk}/policy", {"reason": "Why", **body})
    assert (response.status_code, words in response.json()["detail"]) == (422, True)


def test_the_latest_results_follow_any_history_and_so_does_the_shown_ledger(project, gene):
    revisions, chance = [gene.live_revision, revise(gene, "B"), revise(gene, "C")], random.Random(3)
    actors, recorded = [OPERATOR, token_actor(project)], []
    for _ in range(60):
        if recorded and chance.random() < 0.3:
            withdraw_evaluation(gene=gene, evaluation_id=chance.choice(recorded).pk, reason="Typo", actor=OPERATOR)
        else:
            when = timezone.now() - timedelta(days=chance.choice([0, 0, 0, 1]))
            fields = {"dataset_version": chance.choice("112"), "evaluated_at": when, "cost": chance.random()}
            recorded.append(
                score(chance.choice(revisions), chance.randint(75, 99), 100, chance.choice(actors), **fields)
            )

        assert list(check_latest_results()) == []
        assert all(advice(gene, name) == fresh_ledger(fresh(gene)).recommend(name) for name in POLICIES)

    LatestResult.objects.all().delete()
    run_sql(import_module("genes.migrations.0002_latest_results").FILL)
    assert list(check_latest_results()) == []


def test_a_ledger_reads_no_result_that_was_replaced(gene, django_assert_num_queries):
    last = [score(gene.live_revision, passes) for passes in (90, 10, 85)][-1]
    gene = fresh(gene)
    with django_assert_num_queries(4):
        ledger = ledger_of(gene)
    assert [(each.evaluation_id, each.ever_failed) for each in ledger.results] == [(last.pk, True)]
    with django_assert_num_queries(1):
        assert ledger_of(gene) is ledger


def test_an_older_pick_says_so_while_it_is_not_compared_with_the_live_revision(gene):
    score(gene.live_revision, 95)
    make_live(second := revise(gene, "B"))
    assert advice(gene).pick.version == 1
    assert advice(gene).summary.endswith("It is not compared with v2, which is live and has no such result.")
    score(second, 85)
    assert advice(gene).summary == "v1 has the best score on tides (1): 95% of 100, so likely at least 88.8%."


def test_a_newer_pick_says_that_it_is_not_compared_with_the_live_revision(gene):
    score(revise(gene, "B"), 95)
    assert advice(gene).pick.version == 2
    assert advice(gene).summary.endswith("It is not compared with v1, which is live and has no such result.")


def test_an_amount_is_compared_by_its_relative_change(gene):
    score(gene.live_revision, 80, cost=2, latency_ms_avg=900)
    score(second := revise(gene, "B"), 90, cost=1.5, latency_ms_avg=901)
    table = ledger_of(fresh(gene)).table(SUITE)
    rows = compare(table[second.pk], table[gene.live_revision_id], SUITE.metric_name)
    assert [row.change for row in rows] == ["", "", "\N{MINUS SIGN}25%", ""]
