"""Lets people write during a long job on SQLite.

SQLite keeps no queue for its write lock. A waiting writer looks again every 100 ms, and can miss each of the short
gaps between a job's transactions.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

TURN_SECONDS = 1.0
GAP_SECONDS = 0.11


class Turns:
    def __init__(self) -> None:
        self._began = self._committed = time.monotonic()

    @contextmanager
    def atomic(self) -> Iterator[None]:
        """One of the job's transactions. Once a turn is over, it first leaves a gap that no waiting writer misses."""
        now = time.monotonic()
        if connection.vendor == "sqlite" and now - self._began > TURN_SECONDS:
            time.sleep(max(0, self._committed + GAP_SECONDS - now))
            self._began = time.monotonic()
        with transaction.atomic():
            yield
        self._committed = time.monotonic()
