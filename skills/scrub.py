"""Takes erased text out of SQLite's files, where it would stay in free pages and in the write-ahead log."""

from django.db import connection

from skills.errors import Conflict
from skills.sql import run_sql


def overwrite_on_commit() -> None:
    """Quick, and reaches what this transaction erases."""
    if connection.vendor == "sqlite":
        run_sql("PRAGMA secure_delete = ON")
        connection.on_commit(_empty_log)


def rewrite_files() -> None:
    """Also reaches what was replaced earlier, such as a skill's text from when it was live. Writers wait for it."""
    if connection.vendor == "sqlite":
        run_sql("VACUUM")
        if not _empty_log():
            raise Conflict("A long read, such as a backup, keeps erased text in the write-ahead log. Purge again.")


def _empty_log() -> bool:
    [(busy, _, _)] = run_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    return not busy
