import random
import signal
import subprocess
import sys
from pathlib import Path

from tests.faults.workload import FULL, SELECTIONS, Reviewer

# There are two kinds of import.
SYNC_KILLS, SELECT_KILLS, IMPORT_KILLS = (40, 30, 15) if FULL else (2, 1, 1)
PARTS_OF_A_SKILL = ("blobs", "snapshots", "skills", "revisions", "selections", "decisions")


def victim(site, fatal, *arguments):
    command = [sys.executable, Path(__file__).with_name("victim.py"), fatal, *arguments]
    return subprocess.run(list(map(str, command)), env=site.env, capture_output=True, text=True, timeout=600)


def moments(site, kills, *arguments):
    """Runs the command to count its statements, then picks one at random from each of `kills` equal stretches."""
    done, dice = victim(site, 0, *arguments), random.Random(0)
    assert done.returncode == 0, done.stderr
    total = int(done.stderr.split()[-1])
    return [1 + int(total * (stretch + dice.random()) / kills) for stretch in range(kills)]


def survivors(new_site, stage, kills, command, after_kill=lambda site: None):
    """Kills the command `kills` times, each run resuming from the last. Yields every site once its work is complete."""
    site = new_site(stage)
    for moment in moments(new_site(stage), kills, *command):
        if (done := victim(site, moment, *command)).returncode == 0:
            yield site
            done = victim(site := new_site(stage), moment, *command)
        assert done.returncode == -signal.SIGKILL, done.stderr
        after_kill(site)
    site.run(*command)
    yield site


def test_a_killed_sync_is_completed_by_the_next(new_site, clean, remote):
    for site in survivors(new_site, "empty", SYNC_KILLS, ["sync_skills", remote.address]):
        site.check(clean.synced)


def test_a_killed_server_loses_no_acknowledged_selection(new_site, clean):
    site, stretch, dice = new_site("synced").start(), SELECTIONS // SELECT_KILLS, random.Random(0)
    with site.client() as http, Reviewer(site, http).working() as reviewer:
        for start in range(0, SELECTIONS, stretch):
            reviewer.reach(start + dice.randint(1, stretch // 2), then=start + stretch)
            site.kill()
            site.start()
    site.check(clean.selected)


def test_a_killed_migration_leaves_only_whole_skills_and_is_completed_by_the_next(new_site, clean):
    def only_whole_skills(site):
        state = site.state()
        assert all(set(clean.selected[part]) <= set(state[part]) <= set(clean.imported[part]) for part in state)
        assert len({len(state[part]) - len(clean.selected[part]) for part in PARTS_OF_A_SKILL}) == 1

    for site in survivors(new_site, "selected", IMPORT_KILLS, ["migrate_skills", clean.rows], only_whole_skills):
        site.check(clean.imported)


def test_results_count_once_although_their_import_was_killed(new_site, tmp_path):
    results = tmp_path / "results.csv"
    results.write_text("metric,score\n" + "".join(f"metric {number},{number}\n" for number in range(200)))
    command = ["import_evaluations", results, "--skill", "skill-0", "--revision", 1]
    undisturbed = new_site("synced")
    undisturbed.run(*command)

    for site in survivors(new_site, "synced", IMPORT_KILLS, command):
        site.check(undisturbed.state())
