"""One piece of work for wide.py, and how it is measured."""

import re
import resource
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from django.db import connection, transaction


class Item(NamedTuple):
    label: str
    # A context manager that yields the work to time. The work returns a status.
    prepare: object
    paged: bool = True


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def cpu_seconds():
    """This process's, its ended children's, and its PostgreSQL backend's if that runs on this machine."""
    seconds = time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    if connection.vendor == "postgresql" and connection.settings_dict["HOST"] in ("", "localhost", "127.0.0.1"):
        backend = Path(f"/proc/{connection.connection.info.backend_pid}/schedstat")
        seconds += int(backend.read_text().split()[0]) / 1e9 if backend.exists() else 0
    return seconds


def peak_megabytes():
    """Of this process, or of a child that took more."""
    own = int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1])
    return max(own, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss) / 1024


def measure(item, repeats, patience=1.0):
    """The status, and each run's (wall, CPU) seconds. A read is repeated on one state, so that it meets warm caches."""
    runs, began = [], time.perf_counter()
    reads = item.label.startswith(("GET", "admin"))

    def wanted():
        return len(runs) < repeats and (len(runs) < 2 + reads or time.perf_counter() - began < patience)

    while wanted():
        with item.prepare() as work:
            while True:
                cpu, wall = cpu_seconds(), time.perf_counter()
                status = work()
                runs.append((time.perf_counter() - wall, cpu_seconds() - cpu))
                if not (reads and wanted()):
                    break
    return status, runs
