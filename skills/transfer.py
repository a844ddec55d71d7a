"""Copies a whole SQLite database into an empty PostgreSQL one.

`dumpdata` would cut times to the millisecond, and `loaddata` holds the whole dump in memory.
"""

import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from django.apps import apps
from django.db import DataError, connection, models, transaction

from skills.errors import Conflict, Invalid
from skills.outages import explain
from skills.sql import run_sql

# The driver buffers all that the server has not read yet, so each COPY ends after this much.
COPY_BYTES = 8 << 20
# `migrate` fills these, under ids that may differ from the source's.
MADE_BY_MIGRATE = ("auth_permission", "django_content_type")


def copy_database(source: Path, report: Callable[[str, int], None]) -> None:
    """Copy every row or none. `report` hears each table's name and its number of rows."""
    if connection.vendor != "postgresql":
        raise Conflict("Set DATABASE_URL to the PostgreSQL database that is to receive the data.")
    if not source.is_file():
        raise Invalid(f"There is no database at {source}.")
    tables = {model._meta.db_table: model for model in apps.get_models(include_auto_created=True)}
    try:
        with closing(sqlite3.connect(source, timeout=1, isolation_level=None)) as sqlite, transaction.atomic():
            _take(sqlite, source)
            _make_room(list(tables))
            for table, model in tables.items():
                report(table, _copy_table(sqlite, model))
            _continue_ids(sqlite, tables)
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise Conflict(f"{source} is in use. Stop the server first, or its later writes would be lost.") from error
        raise Invalid(f"Cannot read {source} as a Skillgene database: {error}.") from error
    run_sql("ANALYZE")


def _take(sqlite: sqlite3.Connection, source: Path) -> None:
    # This fails while any other process has the file open, and then keeps them all out.
    sqlite.execute("PRAGMA locking_mode = EXCLUSIVE")
    sqlite.execute("BEGIN EXCLUSIVE")
    applied = "SELECT app, name FROM django_migrations"
    if set(sqlite.execute(applied)) != set(run_sql(applied)):
        raise Conflict(f"{source} belongs to another version of Skillgene. Upgrade first, then move.")


def _make_room(tables: list[str]) -> None:
    run_sql(f"LOCK TABLE {', '.join(tables)} IN EXCLUSIVE MODE")
    for table in tables:
        if table in MADE_BY_MIGRATE:
            run_sql(f"DELETE FROM {table}")
        elif run_sql(f"SELECT 1 FROM {table} LIMIT 1"):
            raise Conflict(f"The PostgreSQL database is not empty: {table} has rows. Create a new one.")


def _copy_table(sqlite: sqlite3.Connection, model: type[models.Model]) -> int:
    """PostgreSQL reads every value as SQLite holds it: times in UTC, UUIDs as hex, booleans as 0 and 1."""
    table = model._meta.db_table
    columns = ", ".join(f'"{field.column}"' for field in model._meta.local_concrete_fields)
    rows, count = sqlite.execute(f"SELECT {columns} FROM {table}"), 0
    try:
        with connection.cursor() as cursor, connection.wrap_database_errors:
            while batch := list(_next_batch(rows)):
                with cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
                    for row in batch:
                        copy.write_row(row)
                count += len(batch)
    except DataError as error:
        raise Invalid(f"Nothing was copied. PostgreSQL cannot hold a row of {table}: {explain(error)}.") from error
    return count


def _next_batch(rows: sqlite3.Cursor) -> Iterator[tuple[Any, ...]]:
    size = 0
    while size < COPY_BYTES and (row := rows.fetchone()):
        size += sum(map(sys.getsizeof, row))
        yield row


def _continue_ids(sqlite: sqlite3.Connection, tables: dict[str, type[models.Model]]) -> None:
    """From the highest id ever given, not the highest in use: history names deleted users and tokens by id."""
    for table, last in sqlite.execute("SELECT name, seq FROM sqlite_sequence WHERE seq > 0"):
        if table in tables:
            run_sql("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", table, tables[table]._meta.pk.column, last)
