"""Gives each request the database connection that was used last, whichever thread takes it.

Granian's threads take turns. With a connection each, SQLite would drop its cached pages after every other one's write.
"""

from collections import deque
from typing import Any

from django.core.signals import request_finished, request_started
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper

_idle: deque[BaseDatabaseWrapper] = deque()


def share_connections() -> None:
    request_started.connect(_take)
    request_finished.connect(_give_back)


def _take(**_signal: Any) -> None:
    try:
        database = _idle.pop()
    except IndexError:
        database = connections.create_connection(DEFAULT_DB_ALIAS)
        database.inc_thread_sharing()
    connections[DEFAULT_DB_ALIAS] = database
    database.close_if_unusable_or_obsolete()


def _give_back(**_signal: Any) -> None:
    for database in connections.all(initialized_only=True):
        del connections[database.alias]
        if database.allow_thread_sharing:
            _idle.append(database)
