"""A damaged cache, a remote that goes away, and a scan that loses its worker."""

import os
import signal
from contextlib import suppress

from tests.faults.site import scan
from tests.gitrepo import GitRepo
from tests.server import wait_until


def overwrite_packs(cache):
    for pack in cache.glob("objects/pack/*.pack"):
        data = pack.read_bytes()
        pack.unlink()
        pack.write_bytes(data[:100] + bytes(len(data) - 120) + data[-20:])


def empty_every_file(cache):
    for file in [path for path in cache.rglob("*") if path.is_file()]:
        file.unlink()
        file.touch()


def leave_a_lock(cache):
    (cache / "refs/heads/synced.lock").touch()


def rewind(remote, commits, head):
    GitRepo(remote.root / "history.git", "--bare").git("update-ref", "refs/heads/main", f"{head}~{commits}")


def test_a_damaged_cache_and_a_remote_that_disappears(new_site, clean, remote):
    site, head = new_site("empty"), clean.repo.head
    damages = [overwrite_packs, empty_every_file, leave_a_lock]
    rewind(remote, len(damages) + 1, head)
    site.run("sync_skills", remote.address, "--no-adopt")
    for left, damage in zip(range(len(damages), 0, -1), damages, strict=True):
        damage(next(site.data.glob("git/*.git")))
        rewind(remote, left, head)
        site.run("sync_skills")

    before = site.state()
    rewind(remote, 0, head)
    remote.root, root = remote.root / "gone", remote.root
    assert "not found" in site.refusal("sync_skills")
    assert site.state() == before
    remote.root = root
    site.run("sync_skills")

    undisturbed = new_site("empty")
    undisturbed.run("sync_skills", clean.repo, "--no-adopt")
    site.check(undisturbed.state())
    assert site.count("skills_repository WHERE last_error = ''") == 1


def test_a_scan_whose_worker_is_killed_says_so_and_can_be_repeated(new_site, clean, remote):
    site = new_site("empty", GIT_TIMEOUT=600).start()
    site.run("sync_skills", remote.address)

    def page():
        return http.get("/p/default/settings/repositories/").raise_for_status().text

    def age():
        site.query("UPDATE skills_repository SET scan_updated_at = '2001-01-01 00:00:00'")
        site.query("UPDATE skills_repository SET last_synced_at = '2000-01-01 00:00:00'")

    with site.client() as http:
        site.sign_in(http)
        remote.hangs, asked = True, len(remote.requests)
        scan(site, http)
        wait_until(lambda: len(remote.requests) > asked, "the scan to start")
        age()
        assert ">Scanning<" in page()

        for pid in site.children():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        wait_until(lambda: site.count("django_tasks_database_dbtaskresult WHERE status = 'FAILED'"), "new workers")
        assert "The last scan did not finish" in page()
        assert ">Scanning<" not in page()

        remote.hangs = False
        scan(site, http)
        wait_until(lambda: "The last scan found nothing new" in page(), "the second scan")
    site.check(clean.synced)
