"""Telling a database that is down, locked or full from a bug, and saying so in one line."""

import sqlite3

from django.db import InterfaceError, OperationalError

DOWN = "The database cannot be reached."
LOCKED = "The database is locked by another writer."
FULL = "The database's disk is full or cannot be written."
DAMAGED = "The database is damaged."

_SQLITE = {
    sqlite3.SQLITE_BUSY: LOCKED,
    sqlite3.SQLITE_CANTOPEN: DOWN,
    sqlite3.SQLITE_FULL: FULL,
    sqlite3.SQLITE_IOERR: FULL,
    sqlite3.SQLITE_READONLY: FULL,
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: DAMAGED,
}
# By SQLSTATE, or by its first two characters, which name a class.
_POSTGRESQL = {
    **dict.fromkeys(["08", "53", "57"], DOWN),
    **dict.fromkeys(["40P01", "55P03"], LOCKED),
    **dict.fromkeys(["25006", "53100", "58"], FULL),
    **dict.fromkeys(["XX001", "XX002"], DAMAGED),
}


def outage(error: BaseException | None) -> str | None:
    """What is wrong with the database, in words that anyone may see. None if `error` is no outage."""
    cause = getattr(error, "__cause__", None)
    if isinstance(cause, sqlite3.Error):
        return _SQLITE.get(getattr(cause, "sqlite_errorcode", 0) & 0xFF)
    if state := getattr(cause, "sqlstate", None):
        return _POSTGRESQL.get(state) or _POSTGRESQL.get(state[:2])
    # PostgreSQL writes files to open a session, and the driver gives no code for a connection that is refused.
    if isinstance(error, OperationalError) and "could not write" in str(error):
        return FULL
    return DOWN if isinstance(error, OperationalError | InterfaceError) else None


def explain(error: BaseException) -> str:
    """For the operator: the outage, with the driver's own first line, which may name hosts and files."""
    detail = " ".join(str(error).strip().partition("\n")[0].split())
    return f"{summary} ({detail})" if (summary := outage(error)) else detail
