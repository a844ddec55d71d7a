import random
import signal
import subprocess
import sys
from pathlib import Path

from tests.faults.workload import FULL, SELECTIONS, Reviewer

SYNC_KILLS, SELECT_KILLS, IMPORT_KILLS = (40, 30, 30) if FULL else (2, 2, 2)


def victim(site, fatal, *arguments):
    command = [sys.executable, Path(__file__).with_name("victim.py"), fatal, *arguments]
    return subprocess.run(list(map(str, command)), env=site.env, capture_output=True, text=True, timeout=600)


def moments(site, kills, *arguments):
    """Runs the command to count its statements, then picks one at random from each of `kills` equal stretches."""
    done, dice = victim(site, 0, *arguments), random.Random(0)
    assert done.returncode == 0, done.stderr
    total = int(done.stderr.split()[-1])
    return [1 + int(total * (stretch + dice.random()) / kills) for stretch in range(kills)]


def kill(site, moment, *arguments):
    done = victim(site, moment, *arguments)
    assert done.returncode == -signal.SIGKILL, done.stderr


def test_a_killed_sync_is_completed_by_the_next(new_site, clean, remote):
    command = ("sync_skills", remote.address)
    for moment in moments(new_site("empty"), SYNC_KILLS, *command):
        site = new_site("empty")
        kill(site, moment, *command)
        if FULL:
            site.run("verify")
        site.run(*command)
        site.check(clean.synced)


def test_a_killed_server_loses_no_acknowledged_selection(new_site, clean):
    site, stretch, dice = new_site("synced").start(), SELECTIONS // SELECT_KILLS, random.Random(0)
    with site.client() as http, Reviewer(site, http).working() as reviewer:
        for start in range(0, SELECTIONS, stretch):
            reviewer.reach(start + dice.randint(1, stretch // 2), then=start + stretch)
            site.kill()
            site.start()
    site.check(clean.selected)


def test_a_killed_import_stores_all_or_nothing(new_site, clean):
    command = ("migrate_skills", clean.rows)
    for moment in moments(new_site("selected"), IMPORT_KILLS, *command):
        site = new_site("selected")
        kill(site, moment, *command)
        assert site.state() in (clean.selected, clean.imported)
        site.run(*command)
        site.check(clean.imported)
