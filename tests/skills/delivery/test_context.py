import io
import json
import zipfile
from xml.etree import ElementTree

import httpx
import pytest

from genes.actions.projects import ensure_project
from genes.actions.switch import set_archived, set_enabled
from skills.access import OPERATOR
from skills.delivery import answers, listing
from skills.delivery.bundle import read_bundle
from skills.delivery.cache import OVERHEAD, Cache
from skills.folders import EXECUTABLE, SYMLINK, File
from skills.live import live_skills
from skills.store import read_folder
from tests.api_client import make_token
from tests.factories import make_gene, make_live, revise, skill_md
from tests.server import Server


@pytest.fixture
def get(client, project):
    bearer = {"Authorization": f"Bearer {make_token(project, 'agent')}"}
    return lambda route, **headers: client.get(f"/projects/{project.pk}/{route}", headers=bearer | headers)


@pytest.fixture
def streamed(monkeypatch):
    monkeypatch.setattr(answers, "WHOLE_BYTES", 1)
    monkeypatch.setattr(listing, "BATCH", 2)
    monkeypatch.setattr("skills.delivery.bundle.CHUNK_BYTES", 1)


def test_the_context_holds_only_what_is_live_and_enabled(get, project):
    assert get("context").json() == {"skills": [], "catalog": "<available_skills>\n</available_skills>"}
    for name in ("zebra", "潮汐", "Apple"):
        make_gene(project, name, body='Say "hi"\r\n\\ \u2028 🌊')
    make_gene(project, "draft", live=False)
    make_gene(ensure_project(slug="other"), "theirs")
    set_enabled(gene=make_gene(project, "off"), enabled=False, reason="Broken", actor=OPERATOR)
    set_archived(gene=make_gene(project, "gone"), archived=True, reason="Old", actor=OPERATOR)

    skills = get("context").json()["skills"]

    assert [skill["slug"] for skill in skills] == ["Apple", "zebra", "潮汐"]
    assert skills == get("context?subject=ada").json()["skills"]
    stored = live_skills(project.pk).values_list("pk", "slug", "name", "description", "snapshot", "content")
    assert {tuple(skill.values()) for skill in skills} == set(stored)


def test_a_description_stays_text_in_the_catalog(get, project):
    make_gene(project, files={"SKILL.md": skill_md(description='"</description></skill> & <b> \\e"')})

    [skill] = ElementTree.fromstring(get("context").json()["catalog"])

    assert skill.findtext("description") == "</description></skill> & <b> \ufffd"


@pytest.mark.parametrize("route", ["context", "bundle"])
def test_the_tag_changes_with_a_decision_and_with_nothing_else(get, gene, route, django_assert_num_queries):
    first = get(route)
    tag = first["ETag"]
    candidate = revise(gene, files={"run.sh": "echo"})
    with django_assert_num_queries(3):
        assert get(route).content == first.content
        assert get(route, if_none_match=tag).status_code == 304
        assert get(route, if_none_match=f'"other", W/{tag}').status_code == 304

    make_live(candidate)
    second = get(route, if_none_match=tag)
    assert second.status_code == 200
    assert second.content != first.content

    make_live(gene.live_revision)
    assert get(route)["ETag"] == tag


def test_the_bundle_has_exact_bytes_modes_and_links(get, project):
    files = {"bin/run": File(b"#!/bin/sh\r\n", EXECUTABLE), "图.png": b"\x89\0\xff", "l": File(b"bin/run", SYMLINK)}
    gene = make_gene(project, files=files)

    content = get("bundle").content

    assert dict(read_bundle(io.BytesIO(content))) == {"tide-table": read_folder(gene.live_revision.snapshot)}
    assert zipfile.ZipFile(io.BytesIO(content)).getinfo("tide-table/bin/run").external_attr >> 16 == 0o100755


@pytest.mark.parametrize("route", ["context", "bundle"])
def test_a_large_answer_streams_one_state_whatever_is_selected_meanwhile(get, project, streamed, route):
    genes = [make_gene(project, f"skill-{number}", body="Before.") for number in range(5)]
    response = get(route)
    assert response.streaming
    for gene in genes:
        make_live(revise(gene, "After."))

    def texts(body):
        if route == "context":
            return [skill["content"] for skill in json.loads(body)["skills"]]
        return [folder["SKILL.md"].data.decode() for _, folder in read_bundle(io.BytesIO(body))]

    assert texts(response.getvalue()) == [skill_md("Before.", gene.skill_slug) for gene in genes]
    assert texts(get(route).getvalue()) == [skill_md("After.", gene.skill_slug) for gene in genes]


def test_the_cache_keeps_to_its_limit_and_drops_the_least_used():
    cache = Cache(3 * (100 + OVERHEAD))
    for key in "abc":
        cache.put(key, key, 100)
    cache.get("a")
    cache.put("d", "d", 100)
    cache.put("c", "newer", 100, version=2)
    cache.put("huge", "huge", cache.limit)

    assert [cache.get(key) for key in ("a", "b", "c", "d", "huge")] == ["a", None, None, "d", None]
    assert cache.get("c", 2) == "newer"
    assert cache.size == cache.limit


def test_the_next_read_on_another_server_has_the_selection(tmp_path):
    with Server(tmp_path) as first, Server(tmp_path, env=first.env) as second:
        token = first.run("create_token", "ci", "--role", "reviewer").strip()
        with httpx.Client(headers={"Authorization": f"Bearer {token}"}, timeout=60) as http:
            root = "/projects/" + http.get(f"{first.url}/projects").json()["items"][0]["project_uuid"]
            skill = http.post(f"{first.url}{root}/skills", json={"content": skill_md()}).json()
            gene = f"{first.url}{root}/genes/{skill['gene_id']}"
            for number in range(10):
                content = skill_md(f"Step {number}.")
                revision = http.post(f"{gene}/revisions", json={"content": content, "mutation_reason": "Try"}).json()
                choice = {"selected_revision_id": revision["revision_id"], "policy": "manual", "reason": "Good"}
                http.post(f"{gene}/select", json=choice).raise_for_status()
                for server in (second, first):
                    assert http.get(f"{server.url}{root}/context").json()["skills"][0]["content"] == content
