"""The ways to install. Each builds a new environment, so they run only in CI or with SKILLGENE_TEST_INSTALL=1."""

import os
import re
import shutil
import signal
import subprocess
import sys

import httpx
import pytest

from tests.gitrepo import GitRepo, skill_md
from tests.server import PATIENCE, ROOT, Server, wait_until

pytestmark = [
    pytest.mark.skipif(
        os.environ.get("CI") != "true" and not os.environ.get("SKILLGENE_TEST_INSTALL"),
        reason="installing is slow; set SKILLGENE_TEST_INSTALL=1",
    ),
    pytest.mark.skipif("DATABASE_URL" in os.environ, reason="installing is tested on SQLite"),
]
PASSWORD = "correct horse battery"


def run(*command):
    subprocess.run(command, check=True, timeout=1800)


@pytest.fixture
def clone(tmp_path):
    """A repository of the files as they are now, committed or not."""
    copy = GitRepo(tmp_path / "a clone")
    listing = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT)
    for name in os.fsdecode(listing).split("\0"):
        if (ROOT / name).is_file():
            (copy.path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy.path / name)
    copy.commit()
    return copy.path


@pytest.fixture
def skills(tmp_path):
    repo = GitRepo(tmp_path / "the team's $kills")
    repo.commit({"tea/SKILL.md": skill_md("tea", "Steep for two minutes.\n")})
    repo.commit({"tea/SKILL.md": skill_md("tea", "Steep for three minutes.\n")})
    return repo.path


def assert_serves_pages(log):
    with httpx.Client(follow_redirects=True, timeout=PATIENCE) as client:
        form = client.get(re.search(r"http\S+/accounts/setup/\S+", log)[0])
        csrf = {"csrfmiddlewaretoken": client.cookies["csrftoken"]}
        home = client.post(form.url, data={"username": "admin", "password1": PASSWORD, "password2": PASSWORD, **csrf})
        assert home.url.path == "/p/default/"

        page = client.get(home.url.join("skills/tea/evolution/?from=1&to=2")).raise_for_status()
        assert "three" in page.text
        assets = re.findall(r'"(/static/[^"]+)"', page.text)
        assert {".css", ".js"} <= {os.path.splitext(httpx.URL(asset).path)[1] for asset in assets}
        for asset in assets:
            assert client.get(page.url.join(asset)).raise_for_status().content

        csrf = {"csrfmiddlewaretoken": client.cookies["csrftoken"]}
        assert "migration-review" in client.post(home.url.join("/projects/sample/"), data=csrf).text


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_installed_command_works_without_the_checkout(way, clone, skills, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    if way == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", clone)
        [requirement] = (tmp_path / "dist").glob("*.whl")
    else:
        requirement = f"git+{clone.as_uri()}"
    run(tmp_path / "venv/bin/pip", "install", "--quiet", "--no-compile", requirement)
    shutil.rmtree(clone)
    server = Server(tmp_path / "elsewhere", command=[tmp_path / "venv/bin/skillgene"])

    server.run("sync_skills", skills)

    with server:
        assert_serves_pages(server.log)


def test_make_run_installs_syncs_and_serves_even_if_the_sync_fails(clone, skills, tmp_path):
    env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    env["SKILLGENE_DATA_DIR"] = str(tmp_path / "data")
    log = tmp_path / "log"

    def make_run(repo, check):
        with log.open("w") as output:
            command = ["make", "run", f"REPO={repo}", "PORT=0", f"PYTHON={sys.executable}"]
            make = subprocess.Popen(command, cwd=clone, env=env, stdout=output, stderr=output)
        try:
            wait_until(lambda: "/accounts/setup/" in log.read_text() or make.poll() is not None, "make run", 1800)
            assert make.poll() is None, log.read_text()
            check(log.read_text())
        finally:
            make.send_signal(signal.SIGTERM)
            make.wait(PATIENCE)

    def assert_reports_the_failure(text):
        assert "The sync failed" in text

    make_run(tmp_path / "missing", assert_reports_the_failure)
    make_run(skills, assert_serves_pages)

    assert not (clone / ".venv/bin/pytest").exists()
    subprocess.run([clone / ".venv/bin/skillgene", "verify"], cwd=tmp_path, env=env, check=True)
