import json

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tests.gitrepo import GitRepo, skill_md
from tests.server import Server


def test_metrics_are_off_without_their_token(client):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 401


def test_metrics_and_the_log_cover_every_process_and_name_no_secret_path(tmp_path):
    repo = GitRepo(tmp_path / "repo")
    repo.commit({"tea/SKILL.md": skill_md("tea"), "jam/SKILL.md": "---\nname: never closed\n"})
    with Server(tmp_path, env={"SKILLGENE_METRICS_TOKEN": "scrape", "SKILLGENE_JSON_LOG": "1"}) as server:
        server.run("sync_skills", repo, "--no-adopt")
        repo.path.rename(tmp_path / "gone")
        assert server.call("sync_skills").returncode == 1
        for _ in range(8):
            httpx.get(f"{server.url}/projects/private-word/context")
        assert httpx.get(f"{server.url}/metrics").status_code == 401
        text = httpx.get(f"{server.url}/metrics", headers={"Authorization": "Bearer scrape"}).text

    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    values = {s.name: s.value for s in samples if s.labels.get("route", "/context").endswith("/context")}
    counted = ("request_seconds_count", "waiting_skills", "broken_skills", "sync_failing", "jobs")
    assert [values[f"skillgene_{name}"] for name in counted] == [8, 2, 1, 1, 0]
    assert values["skillgene_sync_age_seconds"] > 0
    lines = [json.loads(line) for line in server.log.splitlines() if line.startswith("{")]
    assert [line["status"] for line in lines if line.get("route", "").endswith("/context")] == [401] * 8
    assert "private-word" not in text + server.log
