"""Syncs that overlap, are killed, or run while people work."""

import os
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from django.conf import settings
from django.db import connection, transaction
from hypothesis import HealthCheck, given, strategies
from hypothesis import settings as examples

from genes.actions.connect import connect_repository
from genes.actions.sync import sync_repository
from genes.models import Gene, GeneRevision, GeneSelection
from genes.sync import writer
from skills.access import OPERATOR
from tests.factories import make_live, revise
from tests.gitrepo import GitRepo, skill_md
from tests.syncing import context, files, gene_of, reasons, revisions, sync

NAMES = ("jam", "rye", "tea")

# Syncs with one version to a batch, and kills itself inside the transaction of the third.
DIES_MIDWAY = """
import django, itertools, os, signal, sys
django.setup()
from django.conf import settings
from django.core.management import call_command
from genes.sync import writer
if sys.argv[1]:
    settings.DATABASES["default"]["NAME"] = sys.argv[1]
batches, writer.BATCH_VERSIONS = itertools.count(1), 1
writer.refresh_waiting = lambda genes: next(batches) == 3 and os.kill(os.getpid(), signal.SIGKILL)
call_command("sync_skills", sys.argv[2])
"""


class Killed(BaseException):
    pass


@pytest.fixture
def busy(repo):
    for number in range(1, 5):
        repo.commit({f"{name}/SKILL.md": skill_md(name, str(number)) for name in NAMES}, f"Round {number}")
    return repo


def assert_complete():
    assert [reasons(name) for name in NAMES] == [[f"Round {number}" for number in range(1, 5)]] * 3
    assert [skill["content"] for skill in context()] == [skill_md(name, "4") for name in NAMES]
    assert GeneSelection.objects.count() == 3


@pytest.mark.django_db(transaction=True)
def test_overlapping_syncs_all_succeed_and_store_everything_once(busy):
    def in_thread(_):
        try:
            return sync(busy)["revisions_created"]
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(in_thread, range(3))) == [0, 0, 12]
    assert_complete()


@pytest.mark.django_db(transaction=True)
def test_the_run_after_a_kill_completes_the_work(busy):
    environment = os.environ | {
        "DJANGO_SETTINGS_MODULE": "config.settings",
        "SKILLGENE_DATA_DIR": str(settings.DATA_DIR),
    }
    command = [sys.executable, "-c", DIES_MIDWAY, connection.settings_dict["NAME"], str(busy)]
    assert subprocess.run(command, env=environment, cwd=settings.BASE_DIR).returncode == -signal.SIGKILL
    assert GeneRevision.objects.count() == 2
    assert sync()["revisions_created"] == 10
    assert_complete()


@pytest.mark.django_db(transaction=True)
def test_people_write_between_batches_and_their_decisions_stand(busy, project, monkeypatch):
    def meanwhile(done, total):
        assert not connection.in_atomic_block
        if done == 2:
            make_live(revise(gene_of("jam"), "A hotfix"))

    monkeypatch.setattr(writer, "BATCH_VERSIONS", 1)
    repository = connect_repository(project=project, source=str(busy), actor=OPERATOR)
    assert sync_repository(repository=repository, actor=OPERATOR, progress=meanwhile).error is None
    assert reasons("jam") == ["Round 1", "Round 2", "Reword", "Round 3", "Round 4"]
    assert revisions("jam")[3].parent_revision.version == 2
    assert gene_of("jam").live_revision.version == 3


FOLDERS = strategies.sampled_from(["a", "b", "a/in", "c/b"])
EDITS = strategies.one_of(
    strategies.tuples(strategies.just("write"), FOLDERS, strategies.sampled_from(["SKILL.md", "SKILL.md", "x.md"])),
    strategies.tuples(strategies.just("delete"), FOLDERS, strategies.just("SKILL.md")),
    strategies.tuples(strategies.just("move"), FOLDERS, FOLDERS),
)


@examples(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(strategies.lists(EDITS, min_size=3, max_size=8), strategies.integers(0, 4))
def test_syncing_in_broken_runs_ends_like_syncing_at_once(project, monkeypatch, edits, batches):
    monkeypatch.setattr(writer, "BATCH_VERSIONS", 1)
    with tempfile.TemporaryDirectory() as folder, transaction.atomic():
        repo = GitRepo(Path(folder, "repo"))
        repo.commit({"a/SKILL.md": "First", "b/SKILL.md": "Second"})
        sync(repo, "--project", "whole")
        repository = connect_repository(project=project, source=str(repo), actor=OPERATOR)
        sync_repository(repository=repository, actor=OPERATOR)
        for number, (kind, path, other) in enumerate(edits):
            if kind != "move":
                repo.write({f"{path}/{other}": f"Text {number}" if kind == "write" else None})
            elif (repo.path / path).exists() and not (repo.path / other).exists() and not other.startswith(path):
                repo.move(path, other)
            repo.commit(message=f"Edit {number}")

        def die(done, total):
            if done > batches:
                raise Killed

        with suppress(Killed):
            sync_repository(repository=repository, actor=OPERATOR, progress=die)
        sync("--project", "default")
        sync("--project", "whole")
        assert histories("default") == histories("whole")
        transaction.set_rollback(True)


def histories(project):
    return sorted(
        (
            gene.skill.path,
            gene.skill.removed_upstream,
            [(each.commit_sha, sorted(files(each).items())) for each in gene.revisions.order_by("version")],
        )
        for gene in Gene.objects.filter(project__slug=project)
    )
