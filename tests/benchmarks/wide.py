"""Times every page, route, admin list and command on a small project and a large one, and prints the ratios.

python -m tests.benchmarks.wide FOLDER [--postgres URL] [--only REGEX]

Both databases are generated once and kept: in FOLDER, or beside the one at URL, as NAME_200 and NAME_10000.
Delete them when the schema changes. Work runs inside the process and is rolled back, so no figure includes
start-up, the network or a commit. Each is the best of a few runs; "first" is the first run's CPU time.
"""

import argparse
import math
import os
import re
import traceback
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

SMALL = 200
LIMIT = 3
COLUMNS = "{:<72} {:>6} {:>9} {:>9} {:>7} {:>9} {:>7} {:>11} {:>11}  {}"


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
    try:
        return work().measure(items()[label], repeats)
    except Exception as error:
        traceback.print_exc()
        return type(error).__name__, [(math.nan, math.nan)]


def compare(label, paged, sides, repeats):
    """Prints a row, and returns whether it is over the limit in CPU time, which a busy machine hardly disturbs."""
    (expected, small), (status, large) = (side.submit(measure, label, repeats).result() for side in sides)
    (wall, cpu), (large_wall, large_cpu) = (map(min, zip(*runs, strict=True)) for runs in (small, large))
    over = paged and large_cpu / cpu > LIMIT
    note = f"the small one gave {expected}" if status != expected else "OVER" if over else "" if paged else "unpaged"
    figures = (wall * 1000, large_wall * 1000, large_wall / wall, large_cpu * 1000, large_cpu / cpu)
    figures += (small[0][1] * 1000, large[0][1] * 1000)
    print(COLUMNS.format(label[-72:], status, *(f"{figure:.1f}" for figure in figures), note).rstrip(), flush=True)
    return over


def main(folder, postgres, skills, only, repeats):
    context = get_context("spawn")
    sides = [ProcessPoolExecutor(1, context, settle, (folder.resolve(), postgres, size)) for size in (SMALL, skills)]
    small, large = [future.result() for future in [side.submit(labels) for side in sides]]
    chosen = {label: paged for label, paged in small.items() if label in large and re.search(only, label)}
    print(f"{'PostgreSQL' if postgres else 'SQLite'}: {SMALL} skills against {skills:,}, in milliseconds")
    print(
        COLUMNS.format("", "status", "small", "large", "ratio", "large CPU", "ratio", "small first", "large first", "")
    )
    over = [compare(label, paged, sides, repeats) for label, paged in chosen.items()]
    print(f"{sum(over)} of {sum(chosen.values())} paged items are over {LIMIT}x in CPU time.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--postgres", metavar="URL")
    parser.add_argument("--skills", type=int, default=10_000, help="of the large project")
    parser.add_argument("--only", metavar="REGEX", default="", help="time only the labels that match")
    parser.add_argument("--repeats", type=int, default=5)
    main(**vars(parser.parse_args()))
