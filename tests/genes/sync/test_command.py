"""Connecting, adoption, and what sync_skills prints."""

import json
import shutil
from io import StringIO

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from genes.actions.connect import connect_repository, disconnect_repository
from genes.models import Event, Gene, GeneSelection
from skills.access import OPERATOR
from skills.models import Project, Repository, Skill
from tests.gitrepo import GitRepo, skill_md
from tests.syncing import context, gene_of, live_slugs, paths, reasons, revisions, run_sync, sync

TEA, JAM = "skills/tea/SKILL.md", "skills/jam/SKILL.md"
BROKEN = "---\nname: never closed\n"


@pytest.fixture
def other(tmp_path):
    other = GitRepo(tmp_path / "other")
    other.commit({JAM: skill_md("jam")})
    return other


def test_the_first_repository_is_adopted_at_its_head(repo):
    repo.commit({TEA: skill_md("tea", "one"), JAM: skill_md("jam")})
    repo.commit({TEA: skill_md("tea", "two"), JAM: BROKEN})
    assert sync(repo)["skills_adopted"] == 1
    assert [skill["content"] for skill in context()] == [skill_md("tea", "two")]
    selection = GeneSelection.objects.get()
    assert (selection.policy, selection.active, selection.selected_revision.version) == ("migration", True, 2)
    assert Event.objects.filter(kind="select", gene=gene_of("tea")).count() == 1
    assert gene_of("tea").waiting_revision is None

    repo.commit({JAM: skill_md("jam", "mended")})
    sync(repo, "--adopt")
    assert live_slugs() == ["tea"]


@pytest.mark.parametrize(
    ("first", "second", "live"), [([], [], ["tea"]), ([], ["--adopt"], ["jam", "tea"]), (["--no-adopt"], [], [])]
)
def test_a_later_repository_waits_unless_it_is_adopted(repo, other, first, second, live):
    repo.commit({TEA: skill_md("tea")})
    sync(repo, *first)
    sync(other, *second)
    assert live_slugs() == live


def test_what_is_pushed_between_connecting_and_syncing_is_not_adopted(repo, project):
    repo.commit({TEA: skill_md("tea", "seen")})
    connect_repository(project=project, source=str(repo), actor=OPERATOR)
    repo.commit({TEA: skill_md("tea", "unseen"), JAM: skill_md("jam")})
    assert sync()["revisions_created"] == 3
    assert [skill["content"] for skill in context()] == [skill_md("tea", "seen")]


def test_another_spelling_or_branch_never_adopts_again(repo, tmp_path, monkeypatch):
    repo.commit({TEA: skill_md("tea")})
    sync(repo, "--no-adopt")
    (tmp_path / "link").symlink_to(repo.path)
    monkeypatch.chdir(repo.path)
    for spelling in (".", f"{repo}/", f"{repo}/.git", f"file://{repo}", tmp_path / "link"):
        assert sync(spelling, "--adopt")["revisions_created"] == 0
    repo.git("switch", "-c", "next")
    repo.commit({JAM: skill_md("jam")})
    assert sync()["skills_created"] == 0
    assert sync(repo, "--branch", "next", "--adopt")["skills_created"] == 1
    assert (Repository.objects.get().branch, live_slugs()) == ("next", [])


def test_a_disconnected_repository_is_skipped_and_can_return(repo):
    repo.commit({TEA: skill_md("tea")})
    sync(repo)
    disconnect_repository(repository=Repository.objects.get(), actor=OPERATOR)
    repo.commit({TEA: skill_md("tea", "two")})
    assert json.loads(run_sync("--json")[1]) == {"repositories": []}
    assert sync(repo)["revisions_created"] == 1
    assert context()[0]["content"] == skill_md("tea")


def test_a_migrated_skill_continues_in_the_repository_that_it_came_from(repo, tmp_path):
    repo.commit({TEA: skill_md("tea", "zero")})
    repo.commit({TEA: skill_md("tea", "one")})
    row = {"slug": "tea", "content": skill_md("tea", "one"), "blob_hash": repo.git("rev-parse", f"HEAD:{TEA}")}
    (tmp_path / "rows.json").write_text(json.dumps([row]))
    call_command("migrate_skills", str(tmp_path / "rows.json"), stdout=StringIO(), stderr=StringIO())
    before = context()
    repo.commit({TEA: skill_md("tea", "two")})
    assert sync(repo)["skills_created"] == 0
    migrated, pushed = revisions("tea")
    assert pushed.parent_revision == migrated
    assert context() == before


def test_it_names_what_is_new_and_is_otherwise_silent(repo):
    repo.commit({TEA: skill_md("tea"), JAM: skill_md("jam"), "old/SKILL.md": "Old"})
    sync(repo)
    assert run_sync() == (0, "", "")
    repo.commit({"README.md": "Not a skill"})
    assert run_sync() == (0, "", "")

    repo.commit({TEA: skill_md("tea", "two"), JAM: BROKEN, "old": None}, "Steep \x1b[2Jlonger")
    status, out, err = run_sync()
    assert (status, err) == (0, "")
    assert "tea v2: Steep \\x1b[2Jlonger\n" in out and "broken: skills/jam: " in out and "removed upstream: old" in out
    assert run_sync() == (0, "", "")


def test_a_terminal_gets_a_progress_bar(repo, capsys):
    class Terminal(StringIO):
        def isatty(self):
            return True

    repo.commit({TEA: skill_md("tea")})
    call_command("sync_skills", str(repo), stdout=StringIO(), stderr=Terminal())
    assert "versions" in capsys.readouterr().err


def test_one_bad_repository_does_not_stop_the_others(repo, other, tmp_path):
    status, out, err = run_sync(tmp_path / "nowhere", tmp_path, other, "--json")
    errors = [result["error"] for result in json.loads(out)["repositories"]]
    assert status == 1 and "does not exist" in errors[0] and "not a git repository" in errors[1] and errors[2] is None
    assert errors[0] in err
    assert (Repository.objects.count(), live_slugs()) == (1, ["jam"])


def test_a_failed_connection_stores_nothing(other):
    assert "no branch named mian. Its branches: main" in sync(other, "--branch", "mian", fails=True)["error"]
    assert "include /skills" in sync(other.path / "skills", fails=True)["error"]
    assert "not a slug" in sync(other, "--project", "no good", fails=True)["error"]
    assert "pattern" in sync(other, "--include", "a\\", fails=True)["error"]
    assert not Project.objects.exists()


def test_settings_need_a_repository():
    with pytest.raises(CommandError, match="name it"):
        call_command("sync_skills", "--branch", "main")


def test_with_no_repository_named_every_project_is_synced(repo, other):
    repo.commit({TEA: skill_md("tea")})
    sync(repo)
    sync(other, "--project", "kitchen")
    assert live_slugs("kitchen") == ["jam"]
    assert len(json.loads(run_sync("--json")[1])["repositories"]) == 2
    assert sync("--project", "kitchen")["source"] == str(other)


@pytest.mark.parametrize("replaced_by", ["nothing", "a folder", "an empty repository"])
def test_a_path_that_this_machine_lacks_fails_and_removes_no_skill(other, tmp_path, replaced_by):
    sync(other)
    shutil.move(other.path, tmp_path / "aside")
    if replaced_by == "a folder":
        other.path.mkdir()
    elif replaced_by == "an empty repository":
        GitRepo(other.path)
    error = sync(fails=True)["error"]
    assert Repository.objects.get().last_error == error
    assert not gene_of("jam").skill.removed_upstream

    shutil.rmtree(other.path, ignore_errors=True)
    shutil.move(tmp_path / "aside", other.path)
    sync()
    assert Repository.objects.get().last_error == ""


def test_an_empty_repository_connects_and_its_later_skills_wait(repo):
    assert "no commits yet" in run_sync(repo)[1]
    assert run_sync() == (0, "", "")
    repo.commit({TEA: skill_md("tea")})
    result = sync()
    assert (result["skills_created"], result["warnings"], live_slugs()) == (1, [], [])
    assert Repository.objects.get().branch == "main"


def test_a_bare_repository_whose_head_is_unborn_uses_its_only_branch(other, tmp_path):
    bare = GitRepo(tmp_path / "bare.git", "--bare", "--initial-branch=master")
    other.git("push", str(bare), "main:trunk")
    sync(bare)
    assert (Repository.objects.get().branch, live_slugs()) == ("trunk", ["jam"])


def test_a_detached_head_is_followed_and_the_work_tree_is_ignored(repo):
    repo.commit({TEA: skill_md("tea")}, "One")
    repo.commit({TEA: skill_md("tea", "two")}, "Two")
    repo.git("switch", "--detach", "HEAD~")
    repo.write({JAM: skill_md("jam")})
    sync(repo)
    repo.git("switch", "main")
    sync()
    assert (reasons("tea"), paths()) == (["One", "Two"], {"tea": "skills/tea"})


def test_a_dry_run_stores_nothing_and_foretells_the_real_run(repo, server, settings):
    def everything():
        rows = [list(model.objects.values()) for model in apps.get_models()]
        return rows, sorted(settings.DATA_DIR.rglob("*"))

    repo.commit({TEA: skill_md("tea"), JAM: BROKEN, "old/SKILL.md": "Old", "twin/SKILL.md": skill_md("tea")})
    for changes in ({TEA: skill_md("tea", "two")}, {TEA: skill_md("tea", "3"), "old": None, "new/SKILL.md": "New"}):
        repo.commit(changes)
        before = everything()
        foretold = sync(f"{server.url}/repo", "--dry-run")
        assert everything() == before
        assert foretold == sync(f"{server.url}/repo")


def test_queries_do_not_grow_with_the_number_of_skills(tmp_path):
    def queries(count):
        repo = GitRepo(tmp_path / str(count))
        for body in ("one", "two"):
            repo.commit({f"s{n}/SKILL.md": skill_md(f"s{n}", f"{body} {count}") for n in range(count)})
        with CaptureQueriesContext(connection) as captured:
            sync(repo, "--project", f"p{count}")
        return len(captured)

    assert queries(3) == queries(60)
    assert Skill.objects.filter(snapshot__isnull=False).count() == Gene.objects.count() == 63
