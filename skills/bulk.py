"""Rows through statements that are built once. The ORM takes longer to build such SQL than the database to run it."""

import json
from collections.abc import Callable, Sequence
from datetime import UTC
from functools import cache, lru_cache, partial
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections, models

from skills.sql import marks, run_on

Row = TypeVar("Row", bound=models.Model)
Field: TypeAlias = "models.Field[Any, Any]"
Convert = Callable[[Any], Any]

_AS_THEY_ARE = {
    models.TextField,
    models.CharField,
    models.BooleanField,
    models.BigAutoField,
    models.PositiveIntegerField,
    models.PositiveBigIntegerField,
}
# What Django does with these values on SQLite, less the layers that it goes through.
_TO_SQLITE: dict[type, Convert] = {
    models.DateTimeField: lambda moment: str(moment.astimezone(UTC)).removesuffix("+00:00"),
    models.UUIDField: lru_cache(maxsize=256)(lambda key: UUID(str(key)).hex),
    models.JSONField: json.dumps,
    models.BinaryField: bytes,
}
_FROM_SQLITE: dict[type, Convert] = {
    models.DateTimeField: lambda moment: moment.replace(tzinfo=UTC),
    models.UUIDField: lru_cache(maxsize=256)(UUID),
    models.JSONField: json.loads,
}


class _Statement(NamedTuple):
    sql: str
    names: list[str]
    conversions: list[tuple[int, Convert]]
    # Fields that work out their value from the rest of the row.
    derived: Sequence[Field] = ()


def get_row(model: type[Row], pk: str, *, lock: bool = False) -> Row | None:
    """Like `filter(pk=pk).first()`; with `lock`, like `select_for_update(no_key=True)`."""
    database = connections[DEFAULT_DB_ALIAS]
    sql, names, conversions, _ = _select(model)
    if lock and database.features.has_select_for_update:
        sql += " FOR NO KEY UPDATE"
    rows = run_on(database, sql, (pk,))
    return model.from_db(DEFAULT_DB_ALIAS, names, _converted(rows[0], conversions)) if rows else None


def insert_rows(rows: Sequence[models.Model], *, ignore_conflicts: bool = False) -> None:
    """Like `bulk_create`, except that a key made by the database is not read back."""
    if rows:
        _write(_insert(type(rows[0]), ignore_conflicts), rows)
        for row in rows:
            row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def update_rows(rows: Sequence[models.Model], names: Sequence[str]) -> None:
    """Like `bulk_update`."""
    if rows:
        _write(_update(type(rows[0]), tuple(names)), rows)


def _write(statement: _Statement, rows: Sequence[models.Model]) -> None:
    sql, names, conversions, derived = statement
    for field in derived:
        for row in rows:
            setattr(row, field.attname, field.pre_save(row, True))
    read, database = attrgetter(*names), connections[DEFAULT_DB_ALIAS]
    values = [_converted(read(row) if len(names) > 1 else [read(row)], conversions) for row in rows]
    if len(values) == 1:
        run_on(database, sql, values[0])
    else:
        with database.cursor() as cursor:
            cursor.executemany(sql, values)


def _converted(given: Sequence[Any], conversions: list[tuple[int, Convert]]) -> list[Any]:
    values = list(given)
    for place, convert in conversions:
        if values[place] is not None:
            values[place] = convert(values[place])
    return values


@cache
def _select(model: type[models.Model]) -> _Statement:
    meta = model._meta
    fields = meta.concrete_fields
    sql = f'SELECT {_columns(fields)} FROM {meta.db_table} WHERE "{meta.pk.column}" = %s'
    conversions = [(place, convert) for place, field in enumerate(fields) for convert in _loaders(field)]
    return _Statement(sql, [field.attname for field in fields], conversions)


@cache
def _insert(model: type[models.Model], ignore_conflicts: bool) -> _Statement:
    meta = model._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    sql = f"INSERT INTO {meta.db_table} ({_columns(fields)}) VALUES ({marks(fields)})"
    return _writing(sql + (" ON CONFLICT DO NOTHING" if ignore_conflicts else ""), fields)


@cache
def _update(model: type[models.Model], names: tuple[str, ...]) -> _Statement:
    meta = model._meta
    by_name = {name: field for field in meta.concrete_fields for name in (field.name, field.attname)}
    fields = [by_name[name] for name in names]
    assignments = ", ".join(f'"{field.column}" = %s' for field in fields)
    return _writing(f'UPDATE {meta.db_table} SET {assignments} WHERE "{meta.pk.column}" = %s', [*fields, meta.pk])


def _writing(sql: str, fields: Sequence[Field]) -> _Statement:
    conversions = [(place, _storer(field)) for place, field in enumerate(fields) if _kind(field) not in _AS_THEY_ARE]
    derived = [field for field in fields if not type(field).__module__.startswith("django.")]
    return _Statement(sql, [field.attname for field in fields], conversions, derived)


def _columns(fields: Sequence[Field]) -> str:
    return ", ".join(f'"{field.column}"' for field in fields)


def _kind(field: Field) -> type:
    return type(field.target_field if isinstance(field, models.ForeignKey) else field)


def _storer(field: Field) -> Convert:
    database = connections[DEFAULT_DB_ALIAS]
    if database.vendor == "sqlite" and (convert := _TO_SQLITE.get(_kind(field))):
        return convert
    return partial(field.get_db_prep_save, connection=database)


def _loaders(field: Field) -> list[Convert]:
    database, column = connections[DEFAULT_DB_ALIAS], field.get_col(field.model._meta.db_table)
    if database.vendor == "sqlite" and (convert := _FROM_SQLITE.get(_kind(field))):
        return [convert]
    if _kind(field) in _AS_THEY_ARE:
        return []
    converters = database.ops.get_db_converters(column) + column.get_db_converters(database)
    return [partial(convert, expression=column, connection=database) for convert in converters]
