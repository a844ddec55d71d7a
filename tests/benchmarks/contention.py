"""How long a reviewer waits to select while a large import runs on SQLite.

python -m tests.benchmarks.contention [SKILLS] [COMMITS]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.faults.site import Site
from tests.faults.workload import SELECTIONS, Reviewer, make_history, make_rows


def measure(site, reviewer, *command):
    waits, refused, began = [], 0, time.perf_counter()
    with subprocess.Popen([*site.command, *map(str, command)], env=site.env, stdout=subprocess.DEVNULL) as job:
        while job.poll() is None:
            reviewer.done %= SELECTIONS
            start = time.perf_counter()
            refused += not reviewer.attempt().is_success
            waits.append(time.perf_counter() - start)
            time.sleep(0.05)
    print(
        f"{command[0]}: {time.perf_counter() - began:.1f} s, status {job.returncode}; {len(waits)} selections, "
        f"{refused} refused, median {statistics.median(waits) * 1000:.0f} ms, worst {max(waits):.2f} s"
    )


def main(skills=10_000, commits=3):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        large = make_history(folder / "large", skills, commits, "bulk")
        with Site(folder) as site:
            site.token = site.run("create_token", "reviewer", "--role", "reviewer").strip()
            site.run("sync_skills", make_history(folder / "small"))
            with site.client() as http:
                reviewer = Reviewer(site, http)
                measure(site, reviewer, "sync_skills", large, "--adopt")
                measure(site, reviewer, "migrate_skills", make_rows(folder / "rows.json", skills))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
