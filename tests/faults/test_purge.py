"""A purge beside a running server."""

import subprocess

import pytest

from tests.faults.site import post_form
from tests.faults.workload import COMMITS, SELECTIONS, Reviewer
from tests.server import wait_until


def test_a_commit_subject_is_purged_while_a_reviewer_selects(new_site, clean):
    site, secret = new_site("synced").start(), f"Commit {COMMITS - 1}"
    with site.client() as http, Reviewer(site, http).working() as reviewer:
        reviewer.reach(1, then=SELECTIONS)
        subprocess.run([*site.command, "purge_secret"], env=site.env, input=secret.encode(), check=True, timeout=600)

    revisions = [
        tuple("(purged)" if value == secret else value for value in row) for row in clean.selected["revisions"]
    ]
    assert revisions != clean.selected["revisions"]
    site.check(clean.selected | {"revisions": revisions})
    assert not any(secret.encode() in file.read_bytes() for file in site.data.glob("skillgene.sqlite3*"))


@pytest.mark.own_database
def test_a_file_that_is_purged_in_the_admin_leaves_nothing_in_the_files(new_site):
    site = new_site("synced", "sqlite").start()
    [(sha256, data)] = site.query(
        "SELECT sha256, data FROM skills_blob JOIN skills_snapshot ON instr(files, sha256) "
        "JOIN genes_generevision USING (content_hash) WHERE version = 1 LIMIT 1"
    )
    with site.client() as http:
        site.sign_in(http)
        form = {"action": "purge", "_selected_action": sha256, "reason": "Leaked key"}
        assert post_form(http, "/admin/skills/blob/", **form).status_code == 302
    done = "django_tasks_database_dbtaskresult WHERE status = 'SUCCESSFUL' AND task_path LIKE '%scrub_database'"
    wait_until(lambda: site.count(done), "the job worker")

    assert not any(data[-40:] in file.read_bytes() for file in site.data.glob("skillgene.sqlite3*"))
    assert site.run("verify").startswith("No faults")
