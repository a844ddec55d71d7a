"""Remote repositories: credentials, allowed hosts, the cache, and servers that misbehave."""

import shutil
import ssl
import subprocess

import pytest
from django.apps import apps
from django_tasks_db.models import DBTaskResult

from genes.actions.connect import connect_repository
from genes.actions.sync import sync_repository
from genes.tasks.sync import request_scan, scan_repository
from skills.access import OPERATOR, Actor
from skills.errors import Forbidden, Invalid
from skills.models import Repository
from tests.git_server import GitServer
from tests.gitrepo import skill_md
from tests.syncing import files, gene_of, live_slugs, revisions, run_sync, sync

TEA = "skills/tea/SKILL.md"
SECRET = "s3cret-w0rd"


@pytest.fixture
def url(repo, server):
    repo.commit({TEA: skill_md("tea")})
    return f"{server.url}/repo"


@pytest.fixture
def owner(project):
    return Actor("olga", "user:1", "owner", project.pk)


@pytest.fixture
def secure(repo, tmp_path, settings, monkeypatch):
    """A private HTTPS server that the operator allows."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    pem = tmp_path / "server.pem"
    options = "-newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1".split()  # noqa: SIM905
    subprocess.run(["openssl", "req", "-x509", *options, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    monkeypatch.setenv("GIT_SSL_CAINFO", str(pem))
    server = GitServer(tmp_path, tls)
    server.login, settings.GIT_HOSTS = f"ada:{SECRET}", [server.url.removeprefix("https://")]
    repo.commit({TEA: skill_md("tea")})
    yield server
    server.stop()


def store_credential(settings, project, name, secret):
    folder = settings.DATA_DIR / "credentials" / project
    folder.mkdir(parents=True)
    (folder / name).write_bytes(secret.encode())


def assert_secret_is_nowhere(settings, *outputs):
    assert SECRET not in repr([outputs, [list(model.objects.values()) for model in apps.get_models()]])
    assert not [
        path for path in settings.DATA_DIR.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()
    ]


def test_a_remote_is_fetched_only_when_it_has_moved(repo, server, url, settings):
    sync(url)
    shutil.rmtree(settings.DATA_DIR / "git")
    assert sync(f"{url}/")["revisions_created"] == 0
    assert not (settings.DATA_DIR / "git").exists()
    repo.commit({TEA: skill_md("tea", "two")})
    assert sync()["revisions_created"] == 1
    repo.write({TEA: skill_md("tea", "amended")})
    repo.git("commit", "--all", "--amend", "--no-edit")
    assert sync()["revisions_created"] == 1


@pytest.mark.parametrize(("written", "login"), [(f"ada:{SECRET}%40", f"ada:{SECRET}@"), (SECRET, f"{SECRET}:")])
def test_a_password_in_the_url_is_used_once_and_never_stored_or_shown(server, url, settings, tmp_path, written, login):
    (tmp_path / "gitconfig").write_text(
        f"[credential]\nhelper=store --file {settings.DATA_DIR}/saved\n" * (":" in written)
    )
    private = url.replace("//", f"//{written}@")
    server.login = "ada:another"
    refused = run_sync(private, "--json")
    assert refused[0] == 1 and "Authentication failed" in refused[2]

    server.login = login
    accepted = run_sync(private)
    assert (accepted[0], live_slugs(), Repository.objects.get().source) == (0, ["tea"], url)
    assert "no credential" in sync(fails=True)["error"]
    assert_secret_is_nowhere(settings, refused, accepted, run_sync(f"{private}/none", "--json"))


@pytest.mark.parametrize(
    "template", ["http://ada:{}/x@127.0.0.1/r", "http://127.0.0.1/r?token={}", "ftp://a:{}@127.0.0.1/r"]
)
def test_a_malformed_url_is_not_echoed(settings, template):
    outcome = run_sync(template.format(SECRET), "--json")
    assert outcome[0] == 1
    assert_secret_is_nowhere(settings, outcome)


def test_a_credential_is_looked_up_at_each_sync(server, url, settings, monkeypatch):
    server.login = f"x-access-token:{SECRET}"
    monkeypatch.setenv("SKILLS_TOKEN", SECRET)
    sync(url, "--credential", "env:SKILLS_TOKEN")
    sync()
    monkeypatch.delenv("SKILLS_TOKEN")
    assert "not set" in sync(fails=True)["error"]
    assert_secret_is_nowhere(settings)


def test_only_an_operator_uses_the_servers_own_credentials(secure, project, owner, tmp_path):
    (tmp_path / "saved").write_text(secure.url.replace("//", f"//{secure.login}@") + "\n")
    (tmp_path / "gitconfig").write_text(f"[credential]\nhelper=store --file {tmp_path}/saved\n")
    with pytest.raises(Invalid, match="Authentication failed"):
        connect_repository(project=project, source=f"{secure.url}/repo", actor=owner)
    assert not any(authorization for _, authorization in secure.requests)
    sync(f"{secure.url}/repo")
    assert live_slugs() == ["tea"]


def test_an_owner_uses_only_the_projects_credentials_and_allowed_hosts(secure, project, owner, settings):
    connection = {"project": project, "source": f"{secure.url}/repo", "actor": owner, "credential": "deploy"}
    store_credential(settings, "another-project", "deploy", secure.login)
    with pytest.raises(Invalid, match="No such credential"):
        connect_repository(**connection)

    store_credential(settings, "default", "deploy", f"\ufeff{secure.login}\r\n")
    repository = connect_repository(**connection)
    assert sync_repository(repository=repository, actor=owner).error is None
    assert gene_of("tea").selection.selected_by == "olga"

    settings.GIT_HOSTS = []
    assert "not allowed" in sync(fails=True)["error"]


def test_what_an_owner_may_not_connect(repo, server, secure, project, owner):
    allowed = f"{secure.url}/repo"
    for source, options, refusal in [
        (str(repo), {}, Forbidden),
        (f"file://{repo}", {}, Forbidden),
        (f"{server.url}/repo", {}, Forbidden),
        (f"{server.url}/repo".replace("http", "https"), {}, Forbidden),
        (allowed, {"credential": "env:HOME"}, Forbidden),
        (allowed, {"credential": "../another-project/deploy"}, Invalid),
        (allowed.replace("//", f"//{secure.login}@"), {}, Invalid),
        (allowed, {"actor": Actor("rita", "user:2", "reviewer", project.pk)}, Forbidden),
    ]:
        with pytest.raises(refusal):
            connect_repository(**{"project": project, "source": source, "actor": owner} | options)
    assert (server.requests, secure.requests, Repository.objects.count()) == ([], [], 0)


def test_a_remote_that_hangs_times_out(server, url, settings):
    sync(url)
    server.hangs, settings.GIT_TIMEOUT = True, 0.3
    assert "timed out" in sync(fails=True)["error"]


def test_a_remote_that_disappears_removes_no_skill(repo, url):
    sync(url)
    shutil.rmtree(repo.path)
    assert "not found" in sync(fails=True)["error"]
    assert not gene_of("tea").skill.removed_upstream


@pytest.mark.parametrize("damage", ["pack flipped", "pack gone", "HEAD gone", "stale lock", "config garbled"])
def test_a_damaged_cache_heals(repo, url, settings, damage):
    long = "".join(f"Line {number * 7919 % 10007}\n" for number in range(9000))
    repo.commit({"skills/tea/long.md": long})
    sync(url)
    [cache] = (settings.DATA_DIR / "git").iterdir()
    [pack] = cache.glob("objects/pack/*.pack")
    data = pack.read_bytes()
    path, content = {
        "pack flipped": (pack, data[:5000] + b"damage" + data[5006:]),
        "pack gone": (pack, None),
        "HEAD gone": (cache / "HEAD", None),
        "stale lock": (cache / "refs/heads/synced.lock", b""),
        "config garbled": (cache / "config", b"[[["),
    }[damage]
    path.unlink(missing_ok=True)
    if content is not None:
        path.write_bytes(content)
    repo.commit({TEA: skill_md("tea", "two")})

    assert sync()["revisions_created"] == 1
    assert files(revisions("tea")[-1]) == {"SKILL.md": skill_md("tea", "two").encode(), "long.md": long.encode()}


def test_scan_now_queues_one_job_that_records_its_progress_and_result(url, project, owner):
    repository = connect_repository(project=project, source=url, actor=OPERATOR)
    with pytest.raises(Forbidden):
        request_scan(repository=repository, actor=Actor("vic", "user:3", "viewer", project.pk))
    request_scan(repository=repository, actor=owner)
    request_scan(repository=repository, actor=owner)
    assert repository.is_scanning

    scan_repository.call(*DBTaskResult.objects.get().args_kwargs["args"])

    repository.refresh_from_db()
    assert (repository.is_scanning, repository.scan_done, repository.scan_total) == (False, 1, 1)
    assert repository.scan_result["revisions_created"] == 1
