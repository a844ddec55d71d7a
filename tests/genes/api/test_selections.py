import pytest

from tests.factories import make_gene, make_live, revise, skill_md


def choice(revision_id, **fields):
    reason = "Higher pass rate on regression eval"
    return {"selected_revision_id": revision_id, "policy": "manual", "reason": reason, **fields}


def test_selecting_goes_live_once(api, gene):
    revision, root = revise(gene, "Better."), f"genes/{gene.pk}"

    first, again = (api.post(f"{root}/select", choice(revision.pk)) for _ in range(2))

    assert (first.status_code, again.status_code) == (201, 200)
    assert first.json() == again.json() == api.get(f"{root}/selection").json()
    assert first.json().items() >= {**choice(revision.pk), "selected_by": "reviewer-token", "active": True}.items()
    assert api.get(f"skills/{gene.skill_id}").json()["content"] == skill_md("Better.")
    page = api.get(f"{root}/selections?limit=1").json()
    assert page["items"] == [first.json()]
    assert [item["active"] for item in api.get(page["next"]).json()["items"]] == [False]


def test_null_expects_no_selection(api, refused, project):
    gene = make_gene(project, live=False)
    first, second, root = gene.waiting_revision_id, revise(gene, "Better.").pk, f"genes/{gene.pk}"
    assert api.get(f"{root}/selection").status_code == 404

    assert api.post(f"{root}/select", choice(first, expected_selection_id=None)).status_code == 201
    refused(f"{root}/select", choice(second, expected_selection_id=None), 409, "has changed")


@pytest.mark.parametrize(
    ("fields", "status", "word"),
    [
        ({"reason": ""}, 422, "reason: must not be blank"),
        ({"policy": "rollback"}, 422, "policy: must be 'manual'"),
        ({"expected_selection_id": "old"}, 409, "has changed"),
        ({"expected_selection_id": "\0unchecked"}, 422, "expected_selection_id"),
        ({"selected_revision_id": "rev_123"}, 404, "selected_revision_id"),
    ],
)
def test_a_bad_choice_is_refused(refused, gene, fields, status, word):
    refused(f"genes/{gene.pk}/select", choice(revise(gene, "Better.").pk) | fields, status, word)


def test_another_genes_revision_cannot_be_selected(refused, project, gene):
    refused(f"genes/{gene.pk}/select", choice(make_gene(project, "other").live_revision_id), 404, "selected_revision")


def test_a_retried_rollback_does_not_go_back_twice(api, refused, gene):
    second = make_live(revise(gene, "Second."))
    body = {"reason": "Regressed", "expected_selection_id": make_live(revise(gene, "Third.")).pk}
    refused(f"genes/{gene.pk}/rollback", {"reason": "Regressed"}, 422, "expected_selection_id: is required")

    response = api.post(f"genes/{gene.pk}/rollback", body)

    assert (response.status_code, response.json()["selected_revision_id"]) == (201, second.selected_revision_id)
    refused(f"genes/{gene.pk}/rollback", body, 409, "has changed")


def test_query_count(api, gene, django_assert_max_num_queries):
    revision = revise(gene, "Better.")
    api.get("/projects")
    with django_assert_max_num_queries(20):
        assert api.post(f"genes/{gene.pk}/select", choice(revision.pk)).status_code == 201
