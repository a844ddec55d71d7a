from genes.actions.fork import fork
from genes.actions.projects import ensure_project
from genes.models import GeneRevision
from skills.access import OPERATOR
from tests.api_client import Api
from tests.factories import make_live, revise, skill_md
from tests.syncing import files


def merging(*revisions, **more):
    return {"revision_ids": [revision.pk for revision in revisions], "mutation_reason": "Join", **more}


def test_a_merge_is_created_once(api, gene):
    body = merging(revise(gene, "New."), revise(gene, files={"a.md": "a"}))

    first, again = (api.post(f"genes/{gene.pk}/merge", body) for _ in range(2))

    assert (first.status_code, again.status_code, first.json()["origin"]) == (201, 200, "merge")
    assert first.json()["revision_id"] == again.json()["revision_id"]
    merged = api.get(f"genes/{gene.pk}/revisions/{first.json()['revision_id']}").json()
    assert [merged["parent_revision_id"], *merged["other_parent_ids"]] == body["revision_ids"]


def test_conflicts_are_named_and_can_be_answered(api, gene, refused):
    pair = revise(gene, "Ours.", {"logo": b"\0a"}), revise(gene, "Theirs.", {"logo": b"\0b"})
    address = f"genes/{gene.pk}/merge"

    refused(address, merging(*pair), 409, "SKILL.md, line 6", "logo")
    refused(address, merging(*pair, resolutions={"9": "ours"}), 422, "no conflict '9'")
    refused(address, merging(*pair, resolutions={"1": {"text": "<<<<<<< a"}, "2": "ours"}), 422, "marker")
    refused(address, merging(pair[0]), 422, "revision_ids")
    assert api.post(address, merging(*pair)).json()["conflicts"] == [
        {"id": "1", "path": "SKILL.md", "line": 6, "kind": "lines"},
        {"id": "2", "path": "logo", "line": None, "kind": "whole"},
    ]
    made = api.post(address, merging(*pair, resolutions={"1": {"text": "Agreed."}, "2": "theirs"})).json()
    merged = GeneRevision.objects.get(pk=made["revision_id"])
    assert files(merged) == {"SKILL.md": skill_md("Agreed.").encode(), "logo": b"\0b"}


def test_a_fork_is_offered_its_parents_changes(api, gene, refused):
    body = {"revision_id": gene.live_revision_id, "name": "moon"}
    child = api.post(f"genes/{gene.pk}/forks", body).json()
    address = f"genes/{child['gene_id']}"
    assert (child["name"], child["mutation_reason"]) == ("moon", "Fork of tide-table v1")
    assert [each["skill_slug"] for each in api.get(f"genes/{gene.pk}/forks").json()["forks"]] == ["moon"]
    refused(f"genes/{gene.pk}/forks", body | {"name": "MOON"}, 409, "already has")

    make_live(revise(gene, "Newer."))
    offered = api.get(f"{address}/forks").json()["merge_revision_ids"]

    assert api.post(f"{address}/merge", {"revision_ids": offered[::-1], "mutation_reason": "Up"}).status_code == 201
    assert api.get(f"{address}/forks").json()["merge_revision_ids"] is None


def test_a_token_learns_nothing_of_a_relative_in_another_project(api, gene):
    elsewhere = ensure_project(slug="elsewhere")
    child = fork(revision=gene.live_revision, reader=OPERATOR, project=elsewhere, actor=OPERATOR, name="moon")
    make_live(secret := revise(gene, "Secret."))
    outsider, address = Api(elsewhere), f"genes/{child.gene_id}"
    nothing = {"is_fork": False, "forked_from": None, "merge_revision_ids": None, "forks": [], "hidden_forks": 0}

    assert api.get(f"genes/{gene.pk}/forks").json() == nothing | {"hidden_forks": 1}
    assert outsider.get(f"{address}/forks").json() == nothing | {"is_fork": True}
    shown = outsider.get(f"{address}/revisions/{child.pk}").text
    assert [word for word in ("tide-table", "default", gene.pk, gene.live_revision_id) if word in shown] == []
    real = outsider.post(f"{address}/merge", merging(child, secret))
    unknown = outsider.post(f"{address}/merge", merging(child) | {"revision_ids": [child.pk, "none"]})
    assert (real.status_code, real.json()) == (404, unknown.json())
