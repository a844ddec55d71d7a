"""A database that is down, locked or full."""

import random
import subprocess
from contextlib import ExitStack

import pytest

from skills.outages import DOWN, FULL, LOCKED
from tests.faults.conftest import ENGINE
from tests.faults.programs import filled, small_disk
from tests.faults.site import post_form, scan
from tests.faults.workload import SELECTIONS, Reviewer
from tests.server import PATIENCE, wait_until
from tests.zips import make_zip


def assert_unavailable(response, cause):
    assert (response.status_code, response.headers["Retry-After"]) == (503, "5")
    message = f"{cause} Try again shortly."
    if response.url.path.startswith(("/projects", "/evaluations", "/mcp")):
        assert response.json() == {"detail": message}
    else:
        assert f'<p id="error-message">{message}</p>' in response.text.replace("&#x27;", "'")


def assert_jobs_run(site, http):
    done = "django_tasks_database_dbtaskresult WHERE status = 'SUCCESSFUL'"
    before = site.count(done)
    scan(site, http)
    wait_until(lambda: site.count(done) > before, "a job worker")


@pytest.mark.own_database
def test_postgresql_restarts_under_load(new_site, clean, postgres):
    site = new_site("synced", "postgresql").start()
    with site.client() as http, site.client() as browser:
        site.sign_in(browser)
        with Reviewer(site, http).working() as reviewer:
            reviewer.reach(5, then=SELECTIONS // 2)
            postgres.stop("fast")
            postgres.start()

            reviewer.reach(SELECTIONS // 2 + 1, then=SELECTIONS - 1)
            postgres.stop("immediate")
            try:
                assert_unavailable(browser.get("/projects"), DOWN)
                assert_unavailable(browser.get("/p/default/review/"), DOWN)
                for path in ("/evaluations/import", "/mcp"):
                    assert_unavailable(browser.post(path, json={}), DOWN)
                assert [browser.get(probe).status_code for probe in ("/healthz", "/readyz")] == [200, 503]
                assert site.refusal("sync_skills").startswith(f"CommandError: {DOWN} (connection failed")
            finally:
                postgres.start()

        assert browser.get("/readyz").status_code == 200
        assert_jobs_run(site, browser)
    assert "Traceback" not in site.log
    site.check(clean.selected)


@pytest.mark.own_database
def test_postgresql_crashes_in_the_middle_of_a_sync(new_site, clean, postgres):
    site = new_site("empty", "postgresql")
    with site.connect() as obstacle:
        # Only adoption writes here, so the revisions are stored by the time that the sync waits.
        obstacle.execute("BEGIN; LOCK TABLE genes_geneselection IN EXCLUSIVE MODE")
        sync = subprocess.Popen([*site.command, "sync_skills", str(clean.repo)], env=site.env, stderr=subprocess.PIPE)
        wait_until(lambda: site.count("pg_locks WHERE NOT granted"), "the sync to wait")
        postgres.stop("immediate")
        errors = sync.communicate(timeout=PATIENCE)[1].decode().splitlines()
        postgres.start()

    assert DOWN in errors[0]
    assert errors[1:] == ["CommandError: 1 of 1 repositories failed."]
    site.run("sync_skills")
    site.check(clean.synced)


def test_a_locked_database(new_site, clean):
    site = new_site("synced", DATABASE_TIMEOUT=5).start()
    with site.client() as http, site.connect() as holder:
        site.sign_in(http)
        reviewer = Reviewer(site, http)
        holder.execute(
            "BEGIN; LOCK TABLE genes_gene, skills_project IN EXCLUSIVE MODE" if site.database else "BEGIN IMMEDIATE"
        )
        assert_unavailable(reviewer.attempt(), LOCKED)
        assert site.refusal("create_token", "x", "--role", "agent").startswith(f"CommandError: {LOCKED} (")
        assert http.get("/p/default/review/").status_code == 200
        holder.execute("ROLLBACK")

        reviewer.finish()
        assert_jobs_run(site, http)
    assert "Traceback" not in site.log
    site.check(clean.selected)


@pytest.fixture
def cramped(request, new_site, tmp_path, stage):
    """A small disk, and a site whose database is on it."""
    with ExitStack() as stack:
        if ENGINE == "sqlite":
            (tmp_path / "site").mkdir()
            disk = stack.enter_context(small_disk(tmp_path / "site" / "data", 64))
            site = new_site(stage, folder=tmp_path / "site")
        else:
            postgres, source = request.getfixturevalue("postgres"), request.getfixturevalue("template")(stage)
            disk = stack.enter_context(small_disk(postgres.folder / "small", 64))
            postgres.own(disk)
            postgres.administer(f"CREATE TABLESPACE small LOCATION '{disk}'")
            site = new_site(stage, database=postgres.new_database(f"TEMPLATE {source} TABLESPACE small"))
            stack.callback(postgres.administer, "DROP TABLESPACE small")
            stack.callback(postgres.administer, f"DROP DATABASE {site.database.rpartition('/')[2]} WITH (FORCE)")
        stack.callback(site.close)
        yield disk, site


@pytest.mark.parametrize("stage", ["empty"])
def test_the_disk_fills_up_during_a_sync(cramped, clean, remote):
    disk, site = cramped
    for spare in (200_000, 1_200_000):
        with filled(disk, spare):
            refusal = site.refusal("sync_skills", remote.address)
        assert FULL in refusal or "No space left on device" in refusal
    site.run("sync_skills", remote.address)
    site.check(clean.synced)


@pytest.mark.parametrize("stage", ["selected"])
def test_a_full_disk(cramped, clean):
    disk, site = cramped
    # More than fits in any room that the database has set aside.
    text = f"---\nname: large\ndescription: Does not fit.\n---\n{random.Random(0).randbytes(900_000).hex()}"
    with site.start().client() as http:
        site.sign_in(http)
        project = http.get("/projects").json()["items"][0]["project_uuid"]
        with filled(disk):
            assert_unavailable(http.post(f"/projects/{project}/skills", json={"content": text}), FULL)
            upload = {"archive": ("large.zip", make_zip({"large/SKILL.md": text}))}
            assert_unavailable(post_form(http, "/p/default/new/", upload, way="zip"), FULL)
            assert site.refusal("migrate_skills", clean.rows).startswith(f"CommandError: {FULL} (")
            assert http.get(f"/projects/{project}/context").status_code == 200
            assert site.state() == clean.selected

        site.run("migrate_skills", clean.rows)
        assert_jobs_run(site, http)
    site.check(clean.imported)
