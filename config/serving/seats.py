"""Which job workers are alive, on any machine. Each holds a lock that dies with it."""

import fcntl
import itertools
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from django.conf import settings
from django.db import connection

from skills.sql import run_sql

# Any fixed number: it keeps these advisory locks apart from other ones.
SEAT_LOCKS = 0x53656174


@contextmanager
def take_seat(queue: str) -> Iterator[str]:
    """A worker id that no living process holds. It outlasts its holder, so the next one can finish its affairs."""
    folder = settings.DATA_DIR / "workers"
    folder.mkdir(exist_ok=True)
    for number in itertools.count():
        with (folder / f"{queue}-{number}").open("a+") as file:
            if not _lock(file, fcntl.LOCK_EX):
                continue
            if not file.tell():
                file.write(uuid.uuid4().hex)
            file.seek(0)
            worker_id = file.read()
            if connection.vendor == "postgresql":
                # Shared, because the session of the seat's last holder may linger.
                run_sql("SELECT pg_advisory_lock_shared(%s, hashtext(%s))", SEAT_LOCKS, worker_id)
            yield worker_id
            return


def is_seated(worker_id: str) -> bool:
    """Whether another process holds this id."""
    if connection.vendor == "postgresql":
        return not run_sql("SELECT pg_try_advisory_xact_lock(%s, hashtext(%s))", SEAT_LOCKS, worker_id)[0][0]
    for seat in (settings.DATA_DIR / "workers").iterdir():
        with seat.open() as file:
            if file.read() == worker_id:
                return not _lock(file, fcntl.LOCK_SH)
    return False


def _lock(file: IO[str], kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
