import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from genes.evidence.rules import load_rules
from tests.evidence import SUITE, configure, live, score
from tests.factories import fresh, make_gene, revise

SKILL = "/p/default/skills/tide-table"
MARKUP = "<script>x</script>"


def cases(**outcomes):
    return {"cases": [{"name": name, "passed": passed, "failure_class": "slow"} for name, passed in outcomes.items()]}


@pytest.fixture
def second(gene):
    revision = revise(gene, "B")
    score(gene.live_revision, 81, cost=1, latency_ms_avg=1000, result_json=cases(neap=True, spring=False))
    score(revision, 98, cost=2, latency_ms_avg=1010, result_json=cases(neap=False, spring=True))
    return revision


def test_the_tab_compares_draws_and_recommends(client_as, second):
    response = client_as("reviewer").get(f"{SKILL}/evolution/")

    assert [(row.old, row.new, row.verdict) for row in response.context["rows"]] == [
        ("81%", "98%", "better"),
        ("19%", "2%", "better"),
        ("0.01", "0.02", "worse"),
        ("1 s", "1.01 s", "about the same"),
    ]
    groups = [(title, [case.name for case in found]) for title, _, _, found in response.context["case_groups"]]
    assert groups == [("Newly failing", ["neap"]), ("Newly passing", ["spring"])]
    assert all(text in response.text for text in ("Accept v2", "v2: 98% of 100, likely 93% to 99.4%", ">live</text>"))


def test_results_of_different_suites_are_not_compared(client_as, gene):
    score(revise(gene, "B"), 99, dataset_version="2")
    score(gene.live_revision, 81)

    response = client_as("viewer").get(f"{SKILL}/evolution/")

    assert [row.verdict for row in response.context["rows"]] == ["", ""]
    assert [point.version for point in response.context["chart"].points] == [2]
    assert "not the deciding suite" in response.text


def test_the_queue_shows_the_pick(client_as, second):
    client = client_as("reviewer")
    assert ">recommended<" in client.get("/p/default/review/").text
    assert "Accept v2" in client.get("/p/default/review/skills/tide-table/").text


def test_the_queue_says_when_the_gate_holds_a_revision_or_another_is_the_pick(client_as, gene, second):
    configure(gene, suite=SUITE, gate=True)
    revise(gene, "C", parent=second)
    page = client_as("viewer").get("/p/default/review/").text
    assert all(text in page for text in ("held by the gate", "v2 is recommended"))


def test_accepting_is_only_offered_beside_the_diff_against_live(client_as, second):
    page = client_as("reviewer").get(f"{SKILL}/evolution/?from=0&to=2").text
    assert ("Accept v2" in page, "Review v2" in page) == (False, True)


def test_one_click_accepts_and_records_why(client_as, gene, second):
    client_as("reviewer").post(
        f"{SKILL}/accept/2/", {"policy": "best_score", "expected_selection_id": gene.selection_id}
    )

    selection = fresh(gene).selection
    assert (selection.selected_revision, selection.policy, selection.selected_by) == (second, "best_score", "reviewer")
    assert selection.evidence["evaluations"][0]["score"] == 0.98
    assert "v1: a worse score" in selection.evidence["recommendation"]["reasons"][1]


def test_a_recommendation_that_has_changed_is_not_accepted(client_as, gene, second):
    score(second, 10)
    form = {"policy": "best_score", "expected_selection_id": gene.selection_id}
    page = client_as("reviewer").post(f"{SKILL}/accept/2/", form, follow=True).text
    assert ("The recommendation has changed" in page, live(gene)) == (True, 1)


@pytest.mark.parametrize(("role", "version"), [("reviewer", 1), ("owner", 2)])
def test_the_confirmation_offers_the_override_to_an_owner(client_as, gene, role, version):
    configure(gene, suite=SUITE, gate=True)
    revise(gene, "B")
    client, form = client_as(role), {"reason": "Outage", "expected_selection_id": gene.selection_id}
    page = client.get(f"{SKILL}/select/2/").text
    assert ("The gate needs" in page, "override_gate" in page) == (True, role == "owner")
    assert client.post(f"{SKILL}/select/2/", form).status_code == 409

    client.post(f"{SKILL}/select/2/", {**form, "override_gate": "on"})

    assert live(gene) == version
    assert ("gate overridden" in client.get(f"{SKILL}/evolution/").text) == (role == "owner")


def test_a_result_is_entered_once_and_a_bad_one_keeps_what_was_typed(client_as, gene):
    client, form = client_as("editor"), {"version": 1, "metric_name": "stability", "threshold": 0.8, "key": "k"}
    refused = client.post(f"{SKILL}/results/new/", {**form, "score": 92})
    assert (refused.status_code, 'value="92"' in refused.text, "from 0 to 1" in refused.text) == (422, True, True)
    for value in (0.92, 0.92, 0.5):
        client.post(f"{SKILL}/results/new/", {**form, "score": value})
    assert list(gene.evaluations.order_by("pk").values_list("score", "passed")) == [(0.92, True), (0.5, False)]


def test_a_withdrawn_result_is_listed_with_its_reason(client_as, gene):
    client = client_as("reviewer")
    client.post(f"{SKILL}/results/{score(gene.live_revision, 9).pk}/withdraw/", {"reason": "Wrong model"})
    assert "Withdrawn by reviewer: Wrong model" in client.get(f"{SKILL}/results/").text
    assert "v1 has no result yet" in client.get(f"{SKILL}/evolution/").text


def test_the_policy_form_saves_and_the_page_names_what_is_unmet(client_as, gene, second):
    client = client_as("reviewer")
    suite, _ = client.get(f"{SKILL}/policy/").context["form"].fields["suite"].choices[1]
    form = {"policy": "best_score", "suite": suite, "min_samples": 500, "automatic": "on", "reason": "Agreed"}
    assert "at least one trusted submitter" in client.post(f"{SKILL}/policy/", form).text

    client.post(f"{SKILL}/policy/", {**form, "trusted": "operator"})

    rules = load_rules(gene.pk)
    assert (rules.suite, rules.automatic, rules.trusted) == (SUITE, True, {"operator"})
    page = client_as("viewer").get(f"{SKILL}/policy/").text
    assert (page.count(">unmet<"), "only its own author has evaluated it" in page) == (3, True)


@pytest.mark.parametrize("part", ["evolution", "results", "recommendation", "policy", "results/new", "select/1"])
def test_text_stays_text(client_as, gene, part):
    texts = dict.fromkeys(("dataset_ref", "dataset_version", "metric_name", "eval_name", "result_summary"), MARKUP)
    details = {"cases": [{"name": MARKUP, "passed": False, "failure_class": MARKUP, "message": MARKUP}]}
    score(gene.live_revision, 90, direction="higher", result_json=details, **texts)
    page = client_as("owner").get(f"{SKILL}/{part}/").text
    assert ("&lt;script&gt;x" in page, MARKUP in page) == (True, False)


def test_the_query_count_does_not_grow_with_the_evidence(client_as, project):
    client, counts = client_as("reviewer"), []
    for size in (2, 30):
        gene = make_gene(project, f"skill-{size}")
        for number in range(size):
            score(revise(gene, f"Text {number}", parent=gene.revisions.latest("version")), 90)
        score(gene.live_revision, 85)
        client.get(f"/p/default/skills/skill-{size}/evolution/")
        score(gene.live_revision, 86)
        with CaptureQueriesContext(connection) as queries:
            for part in ("evolution", "results", "recommendation", "policy"):
                assert client.get(f"/p/default/skills/skill-{size}/{part}/").status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]
