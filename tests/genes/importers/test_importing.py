"""The command, the page and the route."""

from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.test.client import MULTIPART_CONTENT

from genes.actions.projects import ensure_project
from genes.commits import find_by_version_or_commit
from genes.models import GeneEvaluation
from skills.errors import NotFound
from tests.api_client import Api
from tests.factories import revise
from tests.genes.importers.samples import CASES, JUNIT, METRICS, benchmark
from tests.gitrepo import GitRepo, skill_md
from tests.syncing import gene_of, sync

ROUTE = "/evaluations/import?skill=tide-table&revision=1"
PAGE = "/p/default/skills/tide-table/import/"


@pytest.fixture
def run(gene, tmp_path):
    def command(text, *options, revision="1"):
        (path := tmp_path / "results").write_text(text, "utf-8")
        out = StringIO()
        call_command("import_evaluations", path, "--skill", "tide-table", "--revision", revision, *options, stdout=out)
        return out.getvalue()

    return command


def test_a_file_counts_once_for_each_revision(run, gene):
    revise(gene, "Second.")

    assert "Success rate 50% on “tides”, not passed (threshold 100%)" in run(JUNIT)
    assert run(JUNIT).startswith("Already recorded")
    assert run(JUNIT, revision="v2").startswith("Recorded for tide-table v2")
    assert GeneEvaluation.objects.count() == 2


def test_options_name_the_suite_and_threshold(run):
    run(CASES, "--suite", "ports", "--suite-version", "3", "--threshold", "0.5")

    found = GeneEvaluation.objects.get()
    assert (found.dataset_ref, found.dataset_version, found.passed, found.cost) == ("ports", "3", True, 0.75)


def test_metrics_pass_in_their_own_direction_and_all_or_none_are_recorded(run):
    with pytest.raises(CommandError, match="rate from 0 to 1"):
        run(METRICS + "failure_rate,8,,\n")
    assert not GeneEvaluation.objects.exists()

    run(METRICS)
    verdicts = dict(GeneEvaluation.objects.values_list("metric_name", "passed"))
    assert verdicts == {"task_success_rate": True, "latency_ms": False}


def test_a_token_is_enough(project, gene):
    api = Api(project, "editor")

    first = api.post(ROUTE, JUNIT.encode(), "application/x-www-form-urlencoded")
    again = api.post(ROUTE, {"file": SimpleUploadedFile("a.xml", JUNIT.encode())}, MULTIPART_CONTENT)

    assert (first.status_code, again.status_code) == (201, 200)
    assert first.json()["evaluations"][0]["evaluation_id"] == again.json()["evaluations"][0]["evaluation_id"]
    assert "editor-token" in GeneEvaluation.objects.get().submitted_by


def test_the_route_refuses_a_misspelt_option_and_another_projects_skill(project, gene):
    assert "treshold" in Api(project).post(f"{ROUTE}&treshold=0.5", CASES, "text/csv").json()["detail"]
    assert Api(ensure_project(slug="elsewhere")).post(ROUTE, CASES, "text/csv").status_code == 404
    assert not GeneEvaluation.objects.exists()


def test_the_page_names_the_choice_and_then_records(client_as, gene):
    client, text = client_as("editor"), benchmark(short=[1], long=[4])

    def upload(**fields):
        return client.post(PAGE, {"file": SimpleUploadedFile("b.json", text.encode()), "revision": "1", **fields})

    assert "1 (short); 2 (long)" in upload().text
    assert upload(choose="long").url == "/p/default/skills/tide-table/evolution/?to=1"
    assert GeneEvaluation.objects.get().passed


@pytest.mark.parametrize("remote", [False, True], ids=["in place", "through the cache"])
def test_a_commit_names_what_the_folder_held(db, tmp_path, settings, remote):
    settings.DATA_DIR = tmp_path
    repo, main = GitRepo(tmp_path / "repo"), "skills/tides/SKILL.md"
    before = repo.commit({"README.md": "0"})
    expected = {}
    for version, body in enumerate(["One.", "Two.", "One."], 1):
        expected[repo.commit({main: skill_md("tides", body)})] = version
        expected[repo.commit({"README.md": str(version)})] = version
    repo.git("checkout", "-b", "side")
    unmerged = repo.commit({"skills/tides/notes.md": "New"})
    repo.git("checkout", "main")
    repo.git("bundle", "create", "../repo.bundle", "HEAD", "main")
    sync(tmp_path / "repo.bundle" if remote else repo)
    gene = gene_of("tides")

    assert {sha: find_by_version_or_commit(gene, sha[:9].upper()).version for sha in expected} == expected
    refusals = {before: "has no folder", unmerged: "Sync first" if remote else "No revision holds", "f" * 40: "Sync"}
    for commit, message in refusals.items():
        with pytest.raises(NotFound, match=message):
            find_by_version_or_commit(gene, commit)


@pytest.mark.parametrize("had_a_cache", [False, True])
def test_a_commit_is_found_on_a_server_that_did_not_sync_it(db, tmp_path, settings, had_a_cache):
    repo, bundle = GitRepo(tmp_path / "repo"), tmp_path / "repo.bundle"

    def push_and_sync_on(server, files):
        commit = repo.commit(files)
        repo.git("bundle", "create", bundle, "HEAD", "main")
        settings.DATA_DIR = tmp_path / server
        settings.DATA_DIR.mkdir(exist_ok=True)
        sync(bundle)
        return commit

    push_and_sync_on("ours" if had_a_cache else "theirs", {"tides/SKILL.md": skill_md("tides")})
    commit = push_and_sync_on("theirs", {"README.md": "New"})
    (ours := tmp_path / "ours").mkdir(exist_ok=True)
    settings.DATA_DIR = ours

    assert find_by_version_or_commit(gene_of("tides"), commit).version == 1
    bundle.unlink()
    assert find_by_version_or_commit(gene_of("tides"), commit).version == 1


def test_a_commit_means_nothing_without_git(run):
    with pytest.raises(CommandError, match="not synced from git"):
        run(CASES, revision="abcdef1")
