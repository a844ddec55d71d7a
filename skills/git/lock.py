"""One sync of a repository at a time. The lock dies with its process, so none is ever stale."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from django.conf import settings
from django.db import DatabaseError, connection, transaction

from skills.sql import run_sql

# Any fixed number: it keeps these advisory locks apart from other ones.
SYNC_LOCKS = 0x53796E63


@contextmanager
def sync_lock(repository_id: int) -> Iterator[None]:
    """Wait for any other sync of the repository, however long it takes."""
    if connection.vendor == "postgresql":
        with transaction.atomic():
            run_sql("SET LOCAL lock_timeout = 0")
            _advisory("pg_advisory_lock", repository_id)
        try:
            yield
        finally:
            with suppress(DatabaseError):
                _advisory("pg_advisory_unlock", repository_id)
    else:
        with _lock_file(repository_id) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield


def is_syncing(repository_id: int) -> bool:
    """Whether another process holds the lock."""
    if connection.vendor == "postgresql":
        return not _advisory("pg_try_advisory_xact_lock_shared", repository_id)
    with _lock_file(repository_id) as file, suppress(BlockingIOError):
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        return False
    return True


def _lock_file(repository_id: int) -> IO[bytes]:
    folder = Path(settings.DATA_DIR, "locks")
    folder.mkdir(exist_ok=True)
    return open(folder / f"sync-{repository_id}", "wb")


def _advisory(function: str, repository_id: int) -> object:
    return run_sql(f"SELECT {function}(%s, %s::integer)", SYNC_LOCKS, repository_id)[0][0]
