"""Many rows through one prepared statement. The ORM takes longer to build such SQL than the database to run it."""

from collections.abc import Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models

_AS_THEY_ARE = (models.TextField, models.CharField, models.BooleanField, models.IntegerField)


def insert_rows(rows: Sequence[models.Model], *, ignore_conflicts: bool = False) -> None:
    """Like `bulk_create`, except that a key made by the database is not read back."""
    if rows:
        meta = rows[0]._meta
        fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
        columns = ", ".join(f'"{field.column}"' for field in fields)
        sql = f"INSERT INTO {meta.db_table} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
        _execute(sql + (" ON CONFLICT DO NOTHING" if ignore_conflicts else ""), rows, fields)
        for row in rows:
            row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def update_rows(rows: Sequence[models.Model], names: Sequence[str]) -> None:
    """Like `bulk_update`."""
    if rows:
        meta = rows[0]._meta
        by_name = {field.name: field for field in meta.concrete_fields}
        fields = [by_name[name] for name in names]
        assignments = ", ".join(f'"{field.column}" = %s' for field in fields)
        _execute(f'UPDATE {meta.db_table} SET {assignments} WHERE "{meta.pk.column}" = %s', rows, [*fields, meta.pk])


def _execute(sql: str, rows: Sequence[models.Model], fields: Sequence["models.Field[Any, Any]"]) -> None:
    connection = connections[DEFAULT_DB_ALIAS]
    columns = []
    for field in fields:
        values = [getattr(row, field.attname) for row in rows]
        plain = isinstance(field.target_field if isinstance(field, models.ForeignKey) else field, _AS_THEY_ARE)
        columns.append(values if plain else [field.get_db_prep_save(value, connection) for value in values])
    with connection.cursor() as cursor:
        cursor.executemany(sql, list(zip(*columns, strict=True)))
