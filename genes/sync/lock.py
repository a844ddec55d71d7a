import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connection

# Any fixed number: it keeps these advisory locks apart from other ones.
SYNC_LOCKS = 0x53796E63


@contextmanager
def sync_lock(repository_id: int) -> Iterator[None]:
    """Wait for any other sync of the repository. The lock dies with its process, so none is ever stale."""
    if connection.vendor == "postgresql":
        _advisory("pg_advisory_lock", repository_id)
        try:
            yield
        finally:
            with suppress(DatabaseError):
                _advisory("pg_advisory_unlock", repository_id)
    else:
        folder = Path(settings.DATA_DIR, "locks")
        folder.mkdir(exist_ok=True)
        with open(folder / f"sync-{repository_id}", "wb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield


def _advisory(function: str, repository_id: int) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s, %s::integer)", [SYNC_LOCKS, repository_id])
