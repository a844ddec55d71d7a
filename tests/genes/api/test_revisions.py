import base64
import json

import pytest

from skills.folders import EXECUTABLE, File
from tests.factories import make_gene, revise, skill_md


def body(**fields):
    return {"content": skill_md("Better."), "mutation_reason": "Reword", **fields}


def add(api, gene, **fields):
    response = api.post(f"genes/{gene.pk}/revisions", body(**fields))
    assert response.status_code == 201, response.content
    return api.get(f"genes/{gene.pk}/revisions/{response.json()['revision_id']}").json()


def test_a_revision_starts_from_what_is_live_and_changes_nothing_live(api, gene):
    revise(gene, "Someone else's.")

    revision = add(api, gene)

    assert (revision["version"], revision["parent_revision_id"]) == (3, gene.live_revision_id)
    assert (revision["origin"], revision["created_by"]) == ("manual_edit", "reviewer-token")
    assert revision["content"] == skill_md("Better.")
    assert "-Follow the steps.\n+Better.\n" in revision["mutation_diff"]
    assert api.get(f"skills/{gene.skill_id}").json()["content"] == skill_md()


def test_the_list_agrees_with_each_revision(api, gene):
    added = [add(api, gene), add(api, gene)]

    first = api.get(f"genes/{gene.pk}/revisions?limit=2").json()
    rest = api.get(first["next"]).json()

    assert [item["version"] for item in first["items"] + rest["items"]] == [3, 2, 1]
    assert rest["next"] is None
    assert first["items"][0].items() < added[1].items()
    assert not {"content", "mutation_diff"} & first["items"][0].keys()


def test_files_are_written_deleted_and_carried_over(api, project):
    gene = make_gene(project, files={"run.sh": File(b"old", EXECUTABLE), "keep.md": "kept", "drop.md": "gone"})
    picture = bytes(range(256))
    files = {
        "run.sh": {"text": "new\r\n"},
        "drop.md": None,
        "a/b.png": {"base64": base64.encodebytes(picture).decode()},
        "empty": {"text": "", "executable": True},
    }

    revision = add(api, gene, content=None, files=files)

    executable = {file["path"]: file["executable"] for file in revision["files"]}
    assert executable == {"SKILL.md": False, "a/b.png": False, "empty": True, "keep.md": False, "run.sh": True}
    address = f"genes/{gene.pk}/revisions/{revision['revision_id']}/file?path="
    assert [api.get(address + path).content for path in ("a/b.png", "run.sh")] == [picture, b"new\r\n"]
    assert api.get(address + "drop.md").status_code == 404


def test_content_replaces_a_main_file_in_lower_case(api, gene):
    parent = revise(gene, files={"SKILL.md": None, "skill.md": skill_md()})

    assert [file["path"] for file in add(api, gene, parent_revision_id=parent.pk)["files"]] == ["skill.md"]


def test_a_body_saved_with_a_bom_is_read(api, gene):
    assert api.post(f"genes/{gene.pk}/revisions", json.dumps(body()).encode("utf-8-sig")).status_code == 201


@pytest.mark.parametrize(
    ("sent", "status", "words"),
    [
        (body(content="a\0b"), 422, ["content", "NUL"]),
        (body(content="\ud800"), 422, ["content", "surrogate"]),
        (body(content="---\nname: [\n"), 422, ["content"]),
        (body(content=" "), 422, ["content", "blank"]),
        (body(content=None), 422, ["content", "required"]),
        (body(content=5), 422, ["content", "string"]),
        (body(content=skill_md("x" * 3_000_000)), 413, ["SKILL.md", "limit"]),
        (body(mutation_reason=" \n"), 422, ["mutation_reason", "blank"]),
        (body(parent="x"), 422, ["parent", "not a known field"]),
        (body(parent_revision_id="x"), 404, ["parent_revision_id"]),
        (body(files={"../x": {"text": ""}}), 422, ["../x", "leaves"]),
        (body(files={"/x": {"text": ""}}), 422, ["/x", "relative"]),
        (body(files={"a\0": {"text": ""}}), 422, ["files", "NUL"]),
        (body(files={"\udc80": {"text": ""}}), 422, ["files", "surrogate"]),
        (body(files={"x": {}}), 422, ["files.x", "exactly one"]),
        (body(files={"x": {"base64": "é!"}}), 422, ["files.x.base64"]),
        (body(files={"x": None}), 422, ["files.x", "no such file"]),
        (body(files={"skill.md": {"text": skill_md()}}), 422, ["files.skill.md", "content"]),
        (b"", 422, ["body", "required"]),
        (b"[]", 422, ["body", "object"]),
        (b"{", 422, ["body", "not JSON"]),
        (b'"\xff"', 422, ["body", "UTF-8"]),
        (b"[" * 100_000, 422, ["body"]),
    ],
    ids=lambda value: "" if isinstance(value, dict | bytes) else str(value),
)
def test_bad_input_is_refused_with_its_cause(refused, gene, sent, status, words):
    refused(f"genes/{gene.pk}/revisions", sent, status, *words)


def test_an_oversized_body_is_refused(refused, gene, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1000

    refused(f"genes/{gene.pk}/revisions", body(content="x" * 1000), 413, "body", "1,000")


def test_another_genes_revision_is_not_found(api, refused, project, gene):
    other = make_gene(project, "other").live_revision_id

    refused(f"genes/{gene.pk}/revisions", body(parent_revision_id=other), 404, "parent_revision_id")
    assert api.get(f"genes/{gene.pk}/revisions/{other}").status_code == 404


def test_a_retired_revision_cannot_be_selected_until_it_is_restored(api, refused, gene):
    revision, root = revise(gene, "Worse."), f"genes/{gene.pk}"
    choice = {"selected_revision_id": revision.pk, "reason": "Try"}
    refused(f"{root}/revisions/{gene.live_revision_id}/retire", {"reason": "No"}, 409, "is live")

    assert api.post(f"{root}/revisions/{revision.pk}/retire", {"reason": "No"}).json()["retired"] is True
    assert [item["retired"] for item in api.get(f"{root}/revisions").json()["items"]] == [True, False]
    refused(f"{root}/select", choice, 409, "retired")
    assert api.post(f"{root}/revisions/{revision.pk}/restore", {"reason": "Yes"}).json()["retired"] is False
    assert api.post(f"{root}/select", choice).status_code == 201


def test_query_counts(api, gene, django_assert_max_num_queries):
    add(api, gene)
    with django_assert_max_num_queries(14):
        api.post(f"genes/{gene.pk}/revisions", body())
    with django_assert_max_num_queries(3):
        assert len(api.get(f"genes/{gene.pk}/revisions").json()["items"]) == 3
