"""The API on a real server with two processes."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import httpx
import pytest

from tests.factories import skill_md
from tests.server import PATIENCE, Server

CLIENTS = 8


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    limit = {"SKILLGENE_MAX_FILE_BYTES": "100000"}
    with Server(tmp_path_factory.mktemp("api"), "--workers", "2", env=limit) as running:
        yield running


@pytest.fixture(scope="module")
def http(server):
    headers = {"Authorization": f"Bearer {server.run('create_token', 'ci', '--role', 'reviewer').strip()}"}
    with httpx.Client(headers=headers, timeout=PATIENCE, trust_env=False) as client:
        project = client.get(f"{server.url}/projects").json()["items"][0]
        client.base_url = f"{server.url}/projects/{project['project_uuid']}"
        yield client


@pytest.fixture
def skill(http):
    made = http.post("skills", json={"content": skill_md()}).json()
    return made | {"gene": f"genes/{made['gene_id']}"}


def together(work, values):
    start = Barrier(CLIENTS)

    def run(value):
        start.wait(PATIENCE)
        return work(value)

    with ThreadPoolExecutor(CLIENTS) as pool:
        return list(pool.map(run, values))


def add(http, skill, number):
    body = {"content": skill_md(f"Take {number}."), "mutation_reason": "Reword"}
    return http.post(f"{skill['gene']}/revisions", json=body).raise_for_status().json()


def select(http, skill, revision_id, **more):
    return http.post(f"{skill['gene']}/select", json={"selected_revision_id": revision_id, "reason": "Mine", **more})


def test_concurrent_writers_all_get_consecutive_versions(http, skill):
    added = together(lambda number: add(http, skill, number), range(5 * CLIENTS))

    assert sorted(revision["version"] for revision in added) == list(range(2, 5 * CLIENTS + 2))
    for number, revision in enumerate(added):
        stored = http.get(f"{skill['gene']}/revisions/{revision['revision_id']}").json()
        assert stored["content"] == skill_md(f"Take {number}.")


def test_skills_of_one_name_made_at_once_get_distinct_slugs(http):
    made = together(lambda _: http.post("skills", json={"content": skill_md(name="twin")}).json(), range(CLIENTS))

    assert {skill["slug"] for skill in made} == {"twin", *(f"twin-{number}" for number in range(2, CLIENTS + 1))}


def test_of_racing_reviewers_exactly_one_wins(http, skill):
    seen = select(http, skill, skill["revision_id"]).json()["selection_id"]
    candidates = [add(http, skill, number)["revision_id"] for number in range(CLIENTS)]

    answers = together(lambda candidate: select(http, skill, candidate, expected_selection_id=seen), candidates)

    statuses = [answer.status_code for answer in answers]
    assert Counter(statuses) == {201: 1, 409: CLIENTS - 1}
    reads = together(lambda _: http.get(f"skills/{skill['skill_id']}").json()["content"], range(CLIENTS))
    assert set(reads) == {skill_md(f"Take {statuses.index(201)}.")}
    assert [item["active"] for item in http.get(f"{skill['gene']}/selections").json()["items"]] == [True, False]


def test_of_racing_rollbacks_exactly_one_goes_back(http, server, skill):
    for number in range(3):
        seen = select(http, skill, add(http, skill, number)["revision_id"]).json()["selection_id"]
    body = {"reason": "Regressed", "expected_selection_id": seen}

    statuses = together(lambda _: http.post(f"{skill['gene']}/rollback", json=body).status_code, range(CLIENTS))

    assert Counter(statuses) == {201: 1, 409: CLIENTS - 1}
    assert http.get(f"skills/{skill['skill_id']}").json()["content"] == skill_md("Take 1.")
    server.run("verify")


def test_every_refusal_is_json(http):
    answers = [
        http.get("skills", headers={"Host": "elsewhere.invalid"}),
        http.get("skills", headers={"Authorization": ""}),
        http.get("nothing"),
        http.get("skills/"),
        http.delete("skills"),
        http.post("skills", json={"content": "x" * 150_000}),
        http.post("skills", content=iter([b" " * 150_001])),
        http.get("skills/a%00b"),
    ]

    assert [answer.status_code for answer in answers] == [400, 401, 404, 404, 405, 413, 413, 422]
    assert all(answer.json()["detail"] for answer in answers)
    assert "POST" in answers[4].headers["Allow"]
    assert [answer.headers["Connection"] for answer in answers[5:7]] == ["close", "close"]


def test_routes_keep_the_security_headers_and_pages_keep_their_sessions(http, server):
    assert http.get("skills").headers["X-Content-Type-Options"] == "nosniff"
    assert http.get(f"{server.url}/projects/new/").headers["Location"].startswith("/accounts/login/")
