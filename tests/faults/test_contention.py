"""Reviewers and a long import share SQLite's one write lock. tests.benchmarks.contention measures the waits."""

import io
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import call_command
from django.db import connection

from genes.actions.migrate import begin_histories
from genes.actions.projects import ensure_project
from skills.models import Skill
from skills.turns import Turns
from tests.factories import make_live, revise
from tests.faults.workload import FULL, SELECTIONS, Reviewer, make_history, make_rows
from tests.server import MANAGE, PATIENCE, wait_until

LARGE = 10_000 if FULL else 1100


@pytest.mark.django_db(transaction=True)
def test_a_writer_gets_in_between_transactions_that_leave_no_gap():
    began, finished = threading.Event(), threading.Event()

    def long_job():
        turns = Turns()
        while not finished.is_set():
            with turns.atomic():
                began.set()
                time.sleep(0.3)
        connection.close()

    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(long_job)
        try:
            assert began.wait(PATIENCE)
            assert ensure_project(slug="patient").pk
        finally:
            finished.set()
        job.result()


@pytest.mark.parametrize("command", ["sync_skills", "migrate_skills"])
def test_reviewers_select_during_a_large_import(new_site, tmp_path, command):
    if command == "sync_skills":
        arguments = [command, make_history(tmp_path / "large", LARGE, commits=2, name="old"), "--adopt"]
    else:
        arguments = [command, make_rows(tmp_path / "rows.json", LARGE)]
    site, undisturbed = new_site("synced").start(), new_site("selected")

    def stored():
        return site.count("skills_skill WHERE slug LIKE 'old-%'")

    with site.client() as http:
        reviewer = Reviewer(site, http)
        with subprocess.Popen([*MANAGE, *map(str, arguments)], env=site.env, stdout=subprocess.DEVNULL) as job:
            wait_until(lambda: stored() or job.poll() is not None, "the first batch", seconds=600)
            statuses = [reviewer.attempt().status_code for _ in range(SELECTIONS)]

    assert (job.returncode, set(statuses)) == (0, {201})
    undisturbed.run(*arguments)
    site.check(undisturbed.state())


@pytest.mark.django_db(transaction=True)
def test_a_reviewer_selects_between_the_batches_of_a_migration(gene, tmp_path, monkeypatch):
    """Each batch is slowed until the reviewer is through, so the machine's speed cannot decide the outcome."""
    candidate, began, selected = revise(gene, "Better"), threading.Event(), threading.Event()

    def slowly(*arguments):
        begin_histories(*arguments)
        began.set()
        selected.wait(0.6)

    def migrate():
        call_command("migrate_skills", make_rows(tmp_path / "rows.json", 100), stdout=io.StringIO())
        connection.close()

    monkeypatch.setattr("skills.batches.BATCH", 1)
    monkeypatch.setattr("genes.actions.load_skills.begin_histories", slowly)
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(migrate)
        try:
            assert began.wait(PATIENCE)
            make_live(candidate)
            assert Skill.objects.count() < 101
        finally:
            selected.set()
        job.result()
    assert Skill.objects.count() == 101
