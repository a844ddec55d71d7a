"""Rows through statements that are built once. The ORM takes longer to build such SQL than the database to run it."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.base import ModelState

Row = TypeVar("Row", bound=models.Model)
# Each field of a statement, and whether the driver takes its value as it is.
Fields = list[tuple["models.Field[Any, Any]", bool]]

_AS_THEY_ARE = {
    models.TextField,
    models.CharField,
    models.BooleanField,
    models.BigAutoField,
    models.PositiveIntegerField,
    models.PositiveBigIntegerField,
}


def run_sql(sql: str, *values: Any) -> list[tuple[Any, ...]]:
    """Run one statement and return its rows, as the driver gives them."""
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall() if cursor.description else []


def marks(values: Sequence[Any]) -> str:
    """The placeholders for `IN (…)`."""
    return ", ".join(["%s"] * len(values))


def get_row(model: type[Row], pk: str, *, lock: bool = False) -> Row | None:
    """Like `filter(pk=pk).first()`; with `lock`, like `select_for_update(no_key=True)`."""
    connection = connections[DEFAULT_DB_ALIAS]
    sql, names, converters = _select(model)
    if lock and connection.features.has_select_for_update:
        sql += " FOR NO KEY UPDATE"
    if not (rows := run_sql(sql, pk)):
        return None
    values = list(rows[0])
    for position, column, convert in converters:
        values[position] = convert(values[position], column, connection)
    # As unpickling does: `__init__` would take longer than the query.
    row = model.__new__(model)
    row.__dict__.update(zip(names, values, strict=True), _state=ModelState())
    _mark_stored(row)
    return row


def insert_rows(rows: Sequence[models.Model], *, ignore_conflicts: bool = False) -> None:
    """Like `bulk_create`, except that a key made by the database is not read back."""
    if rows:
        sql, fields = _insert(type(rows[0]))
        _execute(sql + (" ON CONFLICT DO NOTHING" if ignore_conflicts else ""), rows, fields)
        for row in rows:
            _mark_stored(row)


def update_rows(rows: Sequence[models.Model], names: Sequence[str]) -> None:
    """Like `bulk_update`."""
    if rows:
        sql, fields = _update(type(rows[0]), tuple(names))
        _execute(sql, rows, fields)


def _mark_stored(row: models.Model) -> None:
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


@cache
def _select(model: type[models.Model]) -> tuple[str, list[str], list[tuple[int, Any, Callable[..., Any]]]]:
    meta, connection = model._meta, connections[DEFAULT_DB_ALIAS]
    fields = meta.concrete_fields
    converters = [
        (position, column, convert)
        for position, column in enumerate(field.get_col(meta.db_table) for field in fields)
        for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection)
    ]
    sql = f'SELECT {_columns(fields)} FROM {meta.db_table} WHERE "{meta.pk.column}" = %s'
    return sql, [field.attname for field in fields], converters


@cache
def _insert(model: type[models.Model]) -> tuple[str, Fields]:
    meta = model._meta
    fields = tuple(field for field in meta.concrete_fields if field is not meta.auto_field)
    return f"INSERT INTO {meta.db_table} ({_columns(fields)}) VALUES ({marks(fields)})", _sort_out(fields)


@cache
def _update(model: type[models.Model], names: tuple[str, ...]) -> tuple[str, Fields]:
    meta = model._meta
    by_name = {name: field for field in meta.concrete_fields for name in (field.name, field.attname)}
    fields = [by_name[name] for name in names]
    assignments = ", ".join(f'"{field.column}" = %s' for field in fields)
    return f'UPDATE {meta.db_table} SET {assignments} WHERE "{meta.pk.column}" = %s', _sort_out([*fields, meta.pk])


def _columns(fields: Sequence["models.Field[Any, Any]"]) -> str:
    return ", ".join(f'"{field.column}"' for field in fields)


def _sort_out(fields: Sequence["models.Field[Any, Any]"]) -> Fields:
    kinds = [type(field.target_field if isinstance(field, models.ForeignKey) else field) for field in fields]
    return [(field, kind in _AS_THEY_ARE) for field, kind in zip(fields, kinds, strict=True)]


def _execute(sql: str, rows: Sequence[models.Model], fields: Fields) -> None:
    connection = connections[DEFAULT_DB_ALIAS]
    values = [
        [
            getattr(row, field.attname) if plain else field.get_db_prep_save(field.pre_save(row, True), connection)
            for field, plain in fields
        ]
        for row in rows
    ]
    with connection.cursor() as cursor:
        if len(values) == 1:
            cursor.execute(sql, values[0])
        else:
            cursor.executemany(sql, values)
