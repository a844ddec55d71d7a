"""Plain statements, handed straight to the driver. Django's cursor takes longer than SQLite does to run a short one."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections


def run_sql(sql: str, *values: Any) -> list[tuple[Any, ...]]:
    """Run one statement and return its rows, as the driver gives them."""
    return run_on(connections[DEFAULT_DB_ALIAS], sql, values)


def run_on(database: Any, sql: str, values: Sequence[Any]) -> list[tuple[Any, ...]]:
    # Whoever counts or intercepts queries does so in Django's cursor.
    if (
        database.vendor != "sqlite"
        or database.connection is None
        or database.queries_logged
        or database.execute_wrappers
    ):
        with database.cursor() as cursor:
            cursor.execute(sql, values)
            return cursor.fetchall() if cursor.description else []
    database.validate_no_broken_transaction()
    with database.wrap_database_errors:
        return database.connection.execute(_for_sqlite(sql), values).fetchall()  # type: ignore[no-any-return]


def marks(values: Sequence[Any]) -> str:
    """The placeholders for `IN (…)`."""
    return ", ".join(["%s"] * len(values))


@lru_cache(maxsize=256)
def _for_sqlite(sql: str) -> str:
    return "%".join(part.replace("%s", "?") for part in sql.split("%%"))
