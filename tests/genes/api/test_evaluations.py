import pytest

from tests.factories import make_gene, revise

EXAMPLE = {
    "eval_name": "skill_regression_eval",
    "dataset_ref": "datasets/skill-regression-v1",
    "dataset_version": "2026-01-01",
    "metric_name": "task_success_rate",
    "score": 0.92,
    "threshold": 0.85,
    "passed": True,
    "sample_count": 100,
    "failure_count": 8,
    "latency_ms_avg": 1200,
    "cost": 0.34,
}


def test_a_full_body_comes_back_as_it_was_sent(api, gene):
    body = {**EXAMPLE, "revision_id": gene.live_revision_id, "result_json": {"cases": [1, "é", None]}}

    response = api.post(f"genes/{gene.pk}/evaluations", body)

    assert response.status_code == 201
    assert response.json().items() >= {**body, "submitted_by": "reviewer-token"}.items()
    assert api.get(f"genes/{gene.pk}/evaluations").json() == {"items": [response.json()], "next": None}


@pytest.mark.parametrize(("threshold", "passed"), [(None, None), (0.5, True), (0.6, False)])
def test_a_metric_and_a_score_are_enough(api, gene, threshold, passed):
    body = {"revision_id": gene.live_revision_id, "metric_name": "task_success_rate", "score": 0.5}

    assert api.post(f"genes/{gene.pk}/evaluations", {**body, "threshold": threshold}).json()["passed"] is passed


def test_the_list_can_keep_to_one_revision(api, gene):
    ids = [gene.live_revision_id, revise(gene, "Better.").pk]
    for revision_id in ids:
        api.post(f"genes/{gene.pk}/evaluations", {**EXAMPLE, "revision_id": revision_id})

    def listed(query):
        return [item["revision_id"] for item in api.get(f"genes/{gene.pk}/evaluations{query}").json()["items"]]

    assert (listed(""), listed(f"?revision_id={ids[0]}")) == (ids[::-1], ids[:1])


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("score", float("nan")),
        ("score", "0.9"),
        ("score", True),
        ("score", 10**400),
        ("threshold", float("inf")),
        ("failure_count", 101),
        ("sample_count", -1),
        ("sample_count", 2**31),
        ("cost", -1),
        ("metric_name", " "),
        ("eval_name", "a\0"),
        ("result_json", {"a": [float("nan")]}),
        ("result_json", {"\0": 1}),
        ("evaluated_at", "2999-01-01T00:00:00Z"),
        ("evaluated_at", "yesterday"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_bad_input_names_its_field(refused, gene, field, value):
    refused(f"genes/{gene.pk}/evaluations", {**EXAMPLE, "revision_id": gene.live_revision_id, field: value}, 422, field)


def test_another_genes_revision_is_not_found(refused, project, gene):
    body = {**EXAMPLE, "revision_id": make_gene(project, "other").live_revision_id}

    refused(f"genes/{gene.pk}/evaluations", body, 404, "revision_id")
