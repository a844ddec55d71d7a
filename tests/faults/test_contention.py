"""Reviewers and a long import share SQLite's one write lock. tests.benchmarks.contention measures the waits."""

import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from genes.actions.projects import ensure_project
from skills.turns import Turns
from tests.faults.workload import FULL, SELECTIONS, Reviewer, make_history
from tests.server import MANAGE, PATIENCE, wait_until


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


def test_reviewers_select_during_a_large_import(new_site, clean, tmp_path):
    large = make_history(tmp_path / "large", skills=2000 if FULL else 300, commits=10 if FULL else 4, name="bulk")
    site, undisturbed = new_site("synced").start(), new_site("selected")
    command = ("sync_skills", str(large), "--adopt")
    with site.client() as http:
        reviewer = Reviewer(site, http)
        with subprocess.Popen([*MANAGE, *command], env=site.env, stdout=subprocess.DEVNULL) as sync:
            wait_until(lambda: site.count("skills_skill WHERE slug LIKE 'bulk-%'"), "the first batch")
            statuses = [reviewer.attempt().status_code for _ in range(SELECTIONS)]

    assert (sync.returncode, set(statuses)) == (0, {201})
    undisturbed.run(*command)
    site.check(undisturbed.state())
