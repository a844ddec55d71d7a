from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from genes.actions.projects import ensure_project
from genes.actions.report_outcomes import Report
from genes.models import GeneVariant, Outcome, Usage
from genes.verify import find_faults
from skills.models import Arm
from tests.experimenting import play, report, stop, subjects_of
from tests.factories import make_gene


def item(revision, success=True, **more):
    return {"skill_id": revision.skill_id, "content_hash": revision.content_hash, "success": success, **more}


def send(agent, *items):
    return agent.post("outcomes", {"outcomes": items})


def totals(experiment):
    return list(experiment.variants.values_list("samples", "successes"))


def test_outcomes_add_up_for_each_revision(gene, agent):
    live = gene.live_revision
    answer = send(agent, item(live, latency_ms=100, cost=0.25), item(live, False, latency_ms=300.0), item(live))

    usage = Usage.objects.get()
    assert (answer.status_code, answer.json()) == (201, {"recorded": 3, "duplicates": 0, "in_experiments": 0})
    assert (usage.samples, usage.successes, usage.latency_ms_avg, usage.cost_avg) == (3, 2, 200, 0.25)


def test_an_id_counts_once_for_each_skill(project, gene, agent):
    live, other = gene.live_revision, make_gene(project, "almanac").live_revision
    batch = [item(live, id="7"), item(live, id=7), item(other, id="7")]

    assert send(agent, *batch).json() == {"recorded": 2, "duplicates": 1, "in_experiments": 0}
    retry = send(agent, *batch)
    assert (retry.status_code, retry.json()["duplicates"]) == (200, 3)
    assert [usage.samples for usage in Usage.objects.all()] == [1, 1]


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        ({"skill_id": "unknown"}, 404),
        ({"content_hash": "0" * 64}, 422),
        ({"success": "false"}, 422),
        ({"cost": -1}, 422),
        ({"cost": float("nan")}, 422),
        ({"latency_ms": 1e308}, 422),
        ({"subject": "a\0"}, 422),
        ({"subject": "\ud800"}, 422),
        ({"id": "x" * 201}, 422),
        ({"sucess": True}, 422),
    ],
    ids=ascii,
)
def test_one_bad_item_is_named_and_refuses_the_batch(gene, agent, fault, status):
    answer = send(agent, item(gene.live_revision), item(gene.live_revision) | fault)

    assert (answer.status_code, answer.json()["detail"].partition(":")[0]) == (
        status,
        f"outcomes.1.{next(iter(fault))}",
    )
    assert not Outcome.objects.exists()
    assert not Usage.objects.exists()


def test_another_projects_skill_is_unknown(agent):
    assert send(agent, item(make_gene(ensure_project(slug="elsewhere")).live_revision)).status_code == 404


def test_a_batch_holds_a_thousand_in_a_few_queries(gene, experiment, agent, django_assert_max_num_queries):
    batch = [item(gene.live_revision, id=number, subject=number) for number in range(1001)]

    assert send(agent, *batch).status_code == 413
    with django_assert_max_num_queries(16):
        assert send(agent, *batch[:1000]).json()["recorded"] == 1000


def test_only_a_subjects_first_outcome_with_its_own_arm_is_in_the_test(gene, second, experiment, agent):
    [ada] = subjects_of(experiment, 1, prefix="ada@example.com/")

    send(agent, item(gene.live_revision, subject=ada), item(second, False, subject=ada), item(second, subject=ada))
    send(agent, item(second, subject=ada), item(second), item(second, subject=None))

    experiment.refresh_from_db()
    assert totals(experiment) == [(0, 0), (1, 0)]
    assert (experiment.mismatched, experiment.repeated, experiment.anonymous) == (1, 2, 2)
    assert Usage.objects.get(snapshot=second.content_hash).samples == 5
    assert "example.com" not in str(list(Outcome.objects.values()))
    assert list(find_faults()) == []


def test_a_stopped_experiments_result_stands_still(experiment):
    play(experiment, (2, 1), (0, 0))
    stop(experiment)

    assert play(experiment, (5, 5), (5, 5), prefix="late-") == (10, 0, 0)
    assert totals(experiment) == [(2, 1), (0, 0)]


@pytest.mark.django_db(transaction=True)
def test_concurrent_retries_and_subjects_count_once(gene, second, experiment):
    subjects, ready = subjects_of(experiment, 1, 20), Barrier(4)

    def sender(ids):
        reports = [Report(gene.skill_id, second.content_hash, True, each, f"{ids}{each}") for each in subjects]
        ready.wait()
        try:
            return report(gene, reports).recorded
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(sender, "aabb")) == [0, 0, 20, 20]
    assert totals(experiment) == [(0, 0), (20, 20)]
    assert Usage.objects.get().samples == 40


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda: Usage.objects.update(successes=0), "successes is not the count"),
        (lambda: GeneVariant.objects.update(cost_sum=9), "cost_sum is not the sum"),
        (lambda: Arm.objects.filter(position=1).delete(), "arm 1: is not delivered"),
        (lambda: Arm.objects.update(weight=2), "no running experiment has it"),
    ],
)
def test_verify_finds_damage(experiment, damage, fault):
    play(experiment, (3, 2), (3, 1), cost=0.1)
    damage()

    assert fault in "\n".join(find_faults())
