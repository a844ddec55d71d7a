"""One secret, leaked into everything that can hold text."""

import io
import subprocess
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django_tasks_db.models import DBTaskResult

from genes.actions.index import refresh_index
from genes.actions.purge import purge_blob
from genes.actions.webhooks import add_webhook
from genes.jobs import execute
from genes.leaks import blobs_holding, cells_holding
from genes.models import Event, GeneEvaluation, Run
from genes.models.webhook import Topic
from genes.verify import find_faults
from skills.access import OPERATOR
from skills.errors import Conflict
from skills.models import Blob
from skills.sql import run_sql
from tests.evidence import score
from tests.factories import build_context, fresh, make_gene, make_live, revise
from tests.git_server import GitServer
from tests.gitrepo import GitRepo, skill_md
from tests.syncing import gene_of, reasons, revisions, sync

pytestmark = pytest.mark.django_db(transaction=True)

SECRET = "sk-live-4f9a1c77e0b2"
LEAKY = f"---\nname: {SECRET}\ndescription: Use {SECRET}\n{SECRET}: [{SECRET}]\n---\n{'Padding. ' * 2000}{SECRET}\n"


@pytest.fixture(autouse=True)
def _own_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    if connection.vendor == "sqlite":
        # As in most builds of SQLite. Debian's overwrites what it deletes.
        run_sql("PRAGMA secure_delete = OFF")


@pytest.fixture
def purge(monkeypatch):
    def run(*options, secret=SECRET):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{secret}\r\n"))
        call_command("purge_secret", *options, stdout=(output := io.StringIO()))
        return output.getvalue()

    return run


@pytest.fixture
def leak(gene):
    """A revision that was live, searched, evaluated and evolved, and has been replaced."""
    leak = revise(gene, files={"SKILL.md": LEAKY})
    make_live(leak)
    refresh_index(gene.project_id)
    score(leak, 90, result_summary=f"Printed {SECRET}", result_json={"stdout": SECRET})
    trial = revise(gene, "Round 1", reason=f"Stop printing {SECRET}", trial=True)
    state = {"rounds": [{"revision_id": trial.pk, "change": SECRET}]}
    run = Run.objects.create(project=gene.project, gene=gene, request={"start_id": leak.pk}, state=state)
    score(trial, 50, result_json={"run_id": run.pk, "stderr": SECRET})
    make_live(revise(gene, "Clean."))
    return leak


def places():
    return {f"{cell.model.__name__}.{cell.column}" for cell in cells_holding(SECRET)}


def assert_gone():
    assert (places(), blobs_holding(SECRET), list(find_faults())) == (set(), [], [])
    if connection.vendor == "sqlite":
        # In another process: closing a file here would release this process's SQLite locks on it.
        database = Path(connection.settings_dict["NAME"])
        assert SECRET.encode() not in subprocess.check_output(["cat", *database.parent.glob(f"{database.name}*")])


def purge_file(revision):
    erased = purge_blob(sha256=revision.snapshot.main.sha256, reason="Leaked key", actor=OPERATOR)
    for job in DBTaskResult.objects.filter(task_path__endswith="scrub_database"):
        job.task.call()
    return erased


def test_purging_a_file_erases_what_was_copied_from_it(gene, leak):
    unrelated = score(gene.live_revision, 80, result_summary="Kept")
    assert {"GeneRevision.warnings", "GeneRevision.metadata", "Run.state", "SearchText.in_name"} <= places()
    context = build_context(gene.project_id)
    assert (purge_file(leak), purge_file(leak)) == (True, False)
    assert_gone()
    assert build_context(gene.project_id) == context
    assert list(GeneEvaluation.objects.order_by("pk").values_list("score", "result_summary")) == [
        (0.9, "(purged)"),
        (0.5, "(purged)"),
        (0.8, unrelated.result_summary),
    ]


def test_a_skill_that_was_never_live_loses_the_name_and_description(gene):
    other = make_gene(gene.project, "other", live=False)
    purge_file(revise(other, files={"SKILL.md": LEAKY}))
    assert (fresh(other).name, fresh(other).description) == ("other", "")
    assert_gone()


def test_purging_again_finishes_a_purge_that_left_copies(leak):
    Blob.objects.filter(pk=leak.snapshot.main.sha256).update(data=None)
    assert purge_file(leak)
    assert_gone()


def test_a_run_that_is_under_way_cannot_write_it_back(gene, leak, monkeypatch):
    def work(job):
        job.run.state["stdout"] = SECRET
        purge_file(leak)
        job.save("Round 2")

    monkeypatch.setattr("genes.jobs.import_string", lambda path: work)
    with pytest.raises(Conflict, match="A purge deleted this run"):
        execute(Run.objects.create(project=gene.project, gene=gene, kind="evolve", request={"start_id": leak.pk}))
    assert_gone()


def test_a_secret_goes_from_every_file_and_text(gene, leak, purge, settings):
    settings.WEBHOOK_HOSTS = ["127.0.0.1"]
    add_webhook(project=gene.project, url="http://127.0.0.1/", topics=Topic.values, actor=OPERATOR)
    revise(gene, files={"key.txt": SECRET.encode("utf-16")})
    make_live(last := revise(gene, "Last.", reason=f"Remove {SECRET} again"), reason=f"Without {SECRET}")
    score(last, 90, result_json={"cases": [{"name": "Env", "message": f'"{SECRET}" is set'}]})
    before, context = places(), build_context(gene.project_id)

    assert "Would purge file" in purge("--dry-run")
    assert places() == before >= {"WebhookDelivery.payload", "Event.reason", "GeneSelection.reason"}
    output = purge("--reason", f"Leaked {SECRET}")

    assert_gone()
    assert "of tide-table v2." in output and "of tide-table v5." in output and SECRET not in output
    assert (reasons("tide-table")[-1], build_context(gene.project_id)) == ("Remove (purged) again", context)
    assert last.evaluations.get().result_json == {"cases": [{"name": "Env", "message": '"(purged)" is set'}]}
    assert set(Event.objects.filter(kind="purge").values_list("reason", flat=True)) == {"Leaked (purged)"}
    assert purge() == "The secret is in no file and no text.\n"


def test_a_page_that_showed_it_stops_showing_it(gene, purge, client_as):
    score(revise(gene, "Next."), 50, result_json={"cases": [{"name": "Env", "passed": False, "message": SECRET}]})
    client, url = client_as("viewer"), "/p/default/skills/tide-table/evolution/?from=1&to=2"
    assert SECRET in client.get(url).text
    purge()
    assert SECRET not in (page := client.get(url).text) and "(purged)" in page


def test_every_page_of_a_purged_revision_opens(leak, client_as):
    purge_file(leak)
    client, skill = client_as("reviewer"), "/p/default/skills/tide-table/"
    for url in ("/p/default/activity/", skill, f"{skill}evolution/?from=1&to=2", f"{skill}evolution/?from=2&to=3"):
        response = client.get(url)
        assert (response.status_code, SECRET in response.text) == (200, False), url


def test_no_sync_brings_it_back(purge, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    repo, server = GitRepo(tmp_path / "repo"), GitServer(tmp_path)
    repo.commit({"tea/SKILL.md": skill_md("tea")})
    try:
        sync(url := f"{server.url}/repo")
        repo.commit({"tea/SKILL.md": LEAKY}, f"Use {SECRET}")
        sync(url)
        assert list(tmp_path.glob("git/*.git"))
        purge()
        assert not list(tmp_path.glob("git/*.git"))
        assert sync(url)["revisions_created"] == 0
        repo.commit({"tea/notes.md": "More"}, "Add notes")
        sync(url)
        assert (reasons("tea")[1:], gene_of("tea").name) == (["Use (purged)", "Add notes"], "tea")
        sync(url, "--project", "second")
    finally:
        server.stop()
    assert len(revisions("tea")) == 6
    assert_gone()


@pytest.mark.parametrize("files", [{"SKILL.md": LEAKY}, {".env": SECRET}])
def test_a_live_secret_is_refused_and_nothing_is_erased(gene, purge, files):
    make_live(revise(gene, files=files, reason=SECRET))
    with pytest.raises(CommandError, match="live in tide-table"):
        purge()
    assert "GeneRevision.mutation_reason" in places()


def test_a_place_that_it_cannot_reach_is_named(gene, purge):
    revise(gene, files={SECRET: "In the name"}, reason=SECRET)
    with pytest.raises(CommandError, match=r"cannot be erased from Snapshot\.files \(1 row\)"):
        purge()
    assert places() == {"Snapshot.files"}


@pytest.mark.parametrize("secret", ["", "short", f"{SECRET}\n{SECRET}"])
def test_text_that_is_no_secret_is_refused(purge, secret):
    with pytest.raises(CommandError, match="one line of at least 8"):
        purge(secret=secret)
