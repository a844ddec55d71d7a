import shutil
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from genes.actions.connect import connect_repository
from genes.actions.projects import ensure_project
from skills.access import OPERATOR
from skills.models import Repository
from tests.gitrepo import GitRepo, skill_md

LIST = "/p/default/settings/repositories/"


@pytest.fixture
def repo(tmp_path, settings):
    at_once = {"BACKEND": "django_tasks.backends.immediate.ImmediateBackend"}
    settings.TASKS = {"default": settings.TASKS["default"] | at_once}
    repo = GitRepo(tmp_path / "repo")
    repo.commit({"skills/tea/SKILL.md": skill_md("tea"), "drafts/jam/SKILL.md": skill_md("jam")})
    return repo


@pytest.fixture
def repository(project, repo):
    return connect_repository(project=project, source=str(repo), include=["skills/**"], actor=OPERATOR)


def test_connecting_imports_what_the_patterns_allow(admin_client, project, repo):
    data = {"source": repo.path, "exclude": "drafts/**\r\n\r\n", "adopt": "on"}

    page = admin_client.post(f"{LIST}new/", data, follow=True)

    assert "1 new skill and 1 new revision" in page.text
    assert [(gene.skill_slug, gene.live_revision.version) for gene in project.genes.all()] == [("tea", 1)]


def test_an_owner_scans_and_sees_what_is_broken_or_failed(client_as, repo, repository):
    owner = client_as("owner")
    repo.commit({"skills/bad/SKILL.md": b"---\nname: [\0"})
    assert "1 skill cannot be read" in owner.post(f"{LIST}{repository.pk}/scan/", follow=True).text

    shutil.rmtree(repo.path)

    assert "The last sync failed" in owner.post(f"{LIST}{repository.pk}/scan/", follow=True).text


def test_editing_widens_the_patterns_but_keeps_them_if_the_branch_is_wrong(admin_client, project, repository):
    address = f"{LIST}{repository.pk}/"
    assert "skills/**</textarea>" in admin_client.get(address).text
    assert admin_client.post(address, {"branch": "no-such-branch"}).status_code == 422
    assert Repository.objects.get().include == ["skills/**"]

    admin_client.post(address, {"include": "skills/**\ndrafts/**"})

    assert project.genes.count() == 2


def test_connecting_twice_keeps_the_settings(admin_client, repo, repository):
    assert "already connected" in admin_client.post(f"{LIST}new/", {"source": f"{repo}/.git"}).text
    assert Repository.objects.get().include == ["skills/**"]


def test_an_owner_cannot_connect_a_path_on_the_server(client_as, repo):
    assert "Only an operator" in client_as("owner").post(f"{LIST}new/", {"source": repo.path}).text
    assert not Repository.objects.exists()


def test_disconnecting_keeps_the_skills(admin_client, project, repository):
    admin_client.post(f"{LIST}{repository.pk}/scan/")

    admin_client.post(f"{LIST}{repository.pk}/disconnect/")

    assert (Repository.objects.get().connected, project.genes.count()) == (False, 1)


@pytest.mark.parametrize("action", ["", "scan/", "disconnect/"])
def test_it_takes_an_owner_of_this_project(client_as, repo, repository, action):
    foreign = connect_repository(project=ensure_project(slug="other"), source=str(repo), actor=OPERATOR)

    assert client_as("reviewer").post(f"{LIST}{repository.pk}/{action}").status_code == 403
    assert client_as("owner").post(f"{LIST}{foreign.pk}/{action}").status_code == 404


def test_a_later_sync_settles_a_scan_that_was_cut_off(admin_client, repository):
    Repository.objects.update(scan_state="running", scan_updated_at=timezone.now() - timedelta(hours=1))
    assert "did not finish" in admin_client.get(LIST).text
    call_command("sync_skills")
    assert "did not finish" not in admin_client.get(LIST).text
