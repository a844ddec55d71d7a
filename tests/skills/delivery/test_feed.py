import os
import subprocess

import pytest

from genes.actions.feed import create_feed, revoke_feed
from genes.actions.switch import set_enabled
from skills.access import OPERATOR
from skills.delivery.feed import dropped_skills
from skills.delivery.listing import read_listing
from skills.folders import SYMLINK, File
from tests.factories import make_gene, make_live, revise, skill_md

INDEX = "/.well-known/agent-skills/index.json"


def main(name, description="Fine."):
    return {"SKILL.md": skill_md(name=name, description=description)}


INSTALLED = {
    "plain": {"scripts/run.py": "print(1)\r\n", "图.png": b"\x89\0\xff"},
    "crlf": {"SKILL.md": skill_md(name="crlf").replace("\n", "\r\n")},
    "bom": {"SKILL.md": "\ufeff" + skill_md(name="bom")},
    "longest": main("longest", "x" * 1024),
    "says-no": main("says-no", "no"),
    "folded": main("folded", "12\n  steps"),
    "most-files": {f"{number}.md": "x" for number in range(999)},
}
DROPPED = {
    "Upper_Case": {},
    "too-long": main("too-long", "x" * 1025),
    "emoji": main("emoji", "🌊" * 513),
    "blank": main("blank", ""),
    "colon": main("colon", "Use when: the tide turns"),
    "number": main("number", "12"),
    "listed": main("listed", "[a, b]"),
    "twice": main("twice", "One.\ndescription: Two."),
    "late": {"SKILL.md": "\n" + skill_md(name="late")},
    "linked": {"alias.md": File(b"SKILL.md", SYMLINK)},
    "backslash": {"a\\b.md": "x"},
    "many-files": {f"{number}.md": "x" for number in range(1000)},
}


@pytest.fixture
def npx_skills_add(tmp_path):
    if not (home := os.environ.get("SKILLGENE_TEST_SKILLS_CLIENT")):
        pytest.skip("SKILLGENE_TEST_SKILLS_CLIENT is not set; .ci/setup.d/skills-client prints it")
    (tmp_path / "package.json").write_text("{}")
    (tmp_path / "node_modules").symlink_to(f"{home}/node_modules")
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}
    environment["npm_config_update_notifier"] = "false"

    def add(url):
        command = ["npx", "--offline", "skills", "add", url, "--agent", "claude-code", "--yes"]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)

    return add


def test_the_real_client_installs_what_is_live_until_the_feed_is_revoked(
    live_server, project, npx_skills_add, tmp_path
):
    gene = make_gene(project, files=INSTALLED["plain"])
    candidate = revise(gene, "Newer.")
    make_gene(project, "draft", live=False)
    url = live_server.url + create_feed(project=project, actor=OPERATOR).get_absolute_url()
    installed = tmp_path / ".claude" / "skills"

    assert npx_skills_add(url).returncode == 0
    assert os.listdir(installed) == ["tide-table"]
    assert (installed / "tide-table" / "SKILL.md").read_text() == skill_md()
    assert (installed / "tide-table" / "图.png").read_bytes() == b"\x89\0\xff"

    make_live(candidate)
    assert npx_skills_add(url).returncode == 0
    assert (installed / "tide-table" / "SKILL.md").read_text() == skill_md("Newer.")

    revoke_feed(project=project, actor=OPERATOR)
    assert npx_skills_add(url).returncode == 1


def test_the_skills_named_as_dropped_are_those_that_the_real_client_drops(
    live_server, project, npx_skills_add, tmp_path, monkeypatch
):
    for name, files in (INSTALLED | DROPPED).items():
        make_gene(project, name, files=files)
    assert set(dropped_skills(read_listing(project.pk))) == set(DROPPED)

    monkeypatch.setattr("skills.delivery.feed.dropped_skills", lambda listing: {})
    result = npx_skills_add(live_server.url + create_feed(project=project, actor=OPERATOR).get_absolute_url())

    assert result.returncode == 0, result.stdout
    assert set(os.listdir(tmp_path / ".claude" / "skills")) == set(INSTALLED)


def test_only_the_current_address_works_and_only_for_live_skills(client, gene, project):
    old = create_feed(project=project, actor=OPERATOR).get_absolute_url()
    revoke_feed(project=project, actor=OPERATOR)
    url = create_feed(project=project, actor=OPERATOR).get_absolute_url()
    archive = url + INDEX.replace("index.json", "tide-table.zip")
    make_gene(project, "Upper_Case")

    assert [skill["name"] for skill in client.get(url + INDEX).json()["skills"]] == ["tide-table"]
    assert client.get(archive).status_code == 200
    assert [client.get(prefix + INDEX).status_code for prefix in (old, url[:-1], "")] == [404, 404, 404]
    assert client.get("/projects", headers={"Authorization": f"Bearer {url.split('/')[-1]}"}).status_code == 401

    set_enabled(gene=gene, enabled=False, reason="Broken", actor=OPERATOR)
    assert client.get(archive).status_code == 404
