"""Times every page, route, admin list and command on a small project and a large one, and prints the ratios.

python -m tests.benchmarks.wide FOLDER [--postgres URL] [--only REGEX] [--part paged|unpaged]

Both databases are generated once and kept: in FOLDER, or beside the one at URL, as NAME_200 and NAME_10000. Work runs
inside the process and is rolled back, so no figure includes the network or a commit, and only serve's a start-up.
What is paged gets the best of a few runs; "first" is the first run's CPU time. What is not runs once, in a new process
that has served one page, and gets that process's peak memory. Linux only.
"""

import argparse
import math
import os
import re
import traceback
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

SMALL = 200
LIMIT = 3
HEADS = ("small", "large", "ratio", "large CPU", "CPU ratio")


def settle(folder, server, skills):
    """Point this process at the database of this size."""
    os.environ["SKILLGENE_DATA_DIR"] = str(folder / f"{'postgres' if server else 'sqlite'}-{skills}")
    os.environ.pop("DATABASE_URL", None)
    if server:
        url = urlsplit(server)
        name = f"{url.path[1:]}_{skills}"
        with psycopg.connect(url._replace(path="/postgres").geturl(), autocommit=True) as connection:
            if not connection.execute("SELECT 1 FROM pg_database WHERE datname = %s", [name]).fetchone():
                connection.execute(f'CREATE DATABASE "{name}"')
        os.environ["DATABASE_URL"] = url._replace(path=f"/{name}").geturl()
    work().build(skills)


def work():
    # Django reads its settings on import, so this waits until the process has its database.
    from tests.benchmarks import wide_work

    return wide_work


@cache
def items():
    return work().items()


def labels():
    return {label: item.paged for label, item in items().items()}


def measure(label, repeats):
    """The status, the best wall and CPU milliseconds, the first run's CPU milliseconds, and the peak memory."""
    from tests.benchmarks import wide_item

    try:
        if not items()[label].paged:
            wide_item.measure(items()["GET PROJECT/"], 1)
        status, runs = wide_item.measure(items()[label], repeats)
    except Exception as error:
        traceback.print_exc()
        status, runs = type(error).__name__, [(math.nan, math.nan)]
    wall, cpu = (1000 * min(times) for times in zip(*runs, strict=True))
    return {"status": status, "wall": wall, "cpu": cpu, "first": 1000 * runs[0][1], "peak": wide_item.peak_megabytes()}


def row(label, status, cells, note=""):
    print(f"{label[-72:]:<72} {status:>6}{''.join(f'{cell:>12}' for cell in cells)}  {note}".rstrip(), flush=True)


def compare(label, small, large, limit, last):
    """Prints a row, and returns whether it failed or is over the limit in CPU time, which load hardly disturbs."""
    ratio = large["cpu"] / small["cpu"]
    note = f"the small one gave {small['status']}" if small["status"] != large["status"] else ""
    note = note or ("" if ratio <= limit else "OVER" if ratio > limit else "FAILED")
    figures = (small["wall"], large["wall"], large["wall"] / small["wall"], large["cpu"], ratio)
    row(label, large["status"], [f"{figure:.1f}" for figure in (*figures, small[last], large[last])], note)
    return bool(note)


def time_paged(chosen, sides, repeats):
    row("Paged", "status", [*HEADS, "small first", "large first"])
    over = 0
    for label in chosen:
        over += compare(label, *(side.submit(measure, label, repeats).result() for side in sides), LIMIT, "first")
    print(f"{over} of {len(chosen)} paged items are over {LIMIT}x in CPU time, or failed.")


def time_unpaged(chosen, start, sizes):
    def alone(label, size):
        with start(size) as side:
            return side.submit(measure, label, 1).result()

    row("Unpaged", "status", [*HEADS, "small MiB", "large MiB"])
    # Twice the growth of the project, since the small one fits the caches.
    limit = 2 * sizes[1] / sizes[0]
    over = sum(compare(label, *(alone(label, size) for size in sizes), limit, "peak") for label in chosen)
    print(f"{over} of {len(chosen)} unpaged items are over {limit:g}x in CPU time, or failed.")


def start_side(folder, postgres, size):
    return ProcessPoolExecutor(1, get_context("spawn"), settle, (folder.resolve(), postgres, size))


def main(folder, postgres, skills, only, part, repeats):
    start, sizes = partial(start_side, folder, postgres), (SMALL, skills)
    with start(SMALL) as first, start(skills) as second:
        small, large = [future.result() for future in [side.submit(labels) for side in (first, second)]]
        chosen = {label: paged for label, paged in small.items() if label in large and re.search(only, label)}
        print(f"{'PostgreSQL' if postgres else 'SQLite'}: {SMALL} skills against {skills:,}, in milliseconds")
        if part != "unpaged":
            time_paged([label for label, paged in chosen.items() if paged], (first, second), repeats)
    if part != "paged":
        time_unpaged([label for label, paged in chosen.items() if not paged], start, sizes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--postgres", metavar="URL")
    parser.add_argument("--skills", type=int, default=10_000, help="of the large project")
    parser.add_argument("--only", metavar="REGEX", default="", help="time only the labels that match")
    parser.add_argument("--part", choices=["paged", "unpaged"], help="time only these")
    parser.add_argument("--repeats", type=int, default=5)
    main(**vars(parser.parse_args()))
