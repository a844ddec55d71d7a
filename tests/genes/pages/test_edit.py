import pytest
from django.test import Client

from genes.actions.switch import set_archived
from skills.access import OPERATOR
from skills.folders import SYMLINK, File
from skills.store import read_folder
from tests.factories import fresh, make_gene, make_member, revise, skill_md

URL = "/p/default/skills/tide-table/edit/"
HERE = {"Origin": "http://testserver"}


def form(body="My typed words.", **fields):
    main = {"a-origin": "SKILL.md", "a-path": "SKILL.md", "a-text": skill_md(body).replace("\n", "\r\n")}
    return {"step": "save", "parent": "1", "seen": "1", "reason": "Clearer", **main, **fields}


def test_it_opens_the_live_revision_or_the_one_asked_for(client_as, gene):
    revise(gene, "Newer words.")
    client = client_as("editor")
    assert "Follow the steps." in client.get(URL).text and "Edit v2 instead" in client.get(URL).text
    assert "Newer words." in client.get(URL + "?from=2").text
    assert client.get(URL + "?from=9").status_code == 404


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"reason": ""}, "Give a reason"),
        ({"a-deleted": "on"}, "needs a SKILL.md"),
        ({"a-text": "---\nMy typed words."}, "unclosed"),
        ({"b-path": "../x", "b-text": ""}, "leaves the skill"),
        ({"b-path": "SKILL.md", "b-text": ""}, "Two files have the path"),
        ({"b-path": " ", "b-text": ""}, "has no path"),
        ({"b-path": "x", "b-upload": "é"}, "damaged"),
        ({"b-path": "x", "b-origin": "x"}, "has no file"),
    ],
)
def test_a_refusal_keeps_the_text(client_as, gene, fields, cause):
    response = client_as("editor").post(URL, form(**fields))
    assert response.status_code == 422 and cause in response.text and "My typed words." in response.text
    assert fresh(gene).latest_version == 1


def test_archiving_meanwhile_keeps_the_text(client_as, gene):
    set_archived(gene=gene, archived=True, reason="Unused", actor=OPERATOR)
    response = client_as("editor").post(URL, form())
    assert response.status_code == 409 and "My typed words." in response.text


def test_a_concurrent_edit_makes_a_sibling_and_says_so(client_as, gene):
    theirs = revise(gene, "Their words.")
    page = client_as("editor").post(URL, form(), follow=True).text
    assert "Saved as v3" in page and "saved v2, also from v1" in page
    assert gene.revisions.get(version=3).parent_revision == theirs.parent_revision


def test_links_and_odd_names_survive(client_as, project):
    gene = make_gene(project, files={"link": File(b"SKILL.md", SYMLINK), " a\nb": "x"})
    odd = {"c-origin": "%20a%0Ab", "c-path": " ab", "c-text": "y"}
    client_as("editor").post(URL, form(**{"b-origin": "link", "b-path": "moved", "b-executable": "on"}, **odd))
    folder = read_folder(gene.revisions.get(version=2).snapshot)
    del folder["SKILL.md"]
    assert folder == {"moved": File(b"SKILL.md", SYMLINK), " a\nb": File(b"y")}


@pytest.mark.parametrize("step", ["preview", "changes"])
def test_a_preview_shows_text_as_text_and_stores_nothing(client_as, gene, step):
    client = client_as("editor")
    html = client.post(URL, form("<script>", step=step), headers={"Accept": "application/json"}).json()["html"]
    assert "&lt;" in html and "<script" not in html
    assert fresh(gene).latest_version == 1


@pytest.mark.parametrize(("signed_in", "status"), [(False, 401), (True, 403)])
def test_an_expired_form_is_handed_back_only_to_our_own_pages(project, gene, signed_in, status):
    client = Client(enforce_csrf_checks=True)
    if signed_in:
        client.force_login(make_member(project, "editor"))
    response = client.post(URL, form(), headers=HERE)
    assert response.status_code == status and "My typed words." in response.text
    for headers in ({"Origin": "http://elsewhere.example"}, {}):
        response = client.post(URL, form(), headers=headers)
        assert response.status_code == 403 and "My typed words." not in response.text
    assert fresh(gene).latest_version == 1


def test_a_viewer_cannot_edit(client_as, gene):
    client = client_as("viewer")
    assert (client.get(URL).status_code, client.post(URL, form()).status_code) == (403, 403)
    assert fresh(gene).latest_version == 1
