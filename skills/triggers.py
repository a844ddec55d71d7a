"""The triggers by which the database itself keeps history append-only."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.apps import apps
from django.db import connection, models, transaction
from django.db.models.sql import Query

from skills.models.base import AppendOnly
from skills.sql import run_sql

REFUSE_FUNCTION = """
CREATE OR REPLACE FUNCTION skillgene_refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = TG_TABLE_NAME || ' is append-only';
END $$"""


def guarded_models() -> list[type[AppendOnly]]:
    return [model for model in apps.get_models() if issubclass(model, AppendOnly)]


def _forbidden_update(model: type[AppendOnly], same: str) -> str:
    if not model.one_way:
        return "TRUE"
    column, value = model.one_way
    others = [field.column for field in model._meta.fields if field.column != column]
    kept = " AND ".join(f'NEW."{name}" {same} OLD."{name}"' for name in others)
    return f'NOT (NEW."{column}" {same} {value} AND {kept})'


def _sql(model: type[AppendOnly], expression: Any) -> str:
    """A constraint's condition or expression, over the table's bare column names."""
    query = Query(model, alias_cols=False)
    sql, values = query.get_compiler(connection=connection).compile(expression.resolve_expression(query))
    return str(sql) % tuple(map(connection.schema_editor().quote_value, values))


def _same_key(model: type[AppendOnly], key: models.UniqueConstraint) -> str:
    columns = {field.name: field.column for field in model._meta.fields}
    new_row = "(SELECT {})".format(", ".join(f'NEW."{column}" AS "{column}"' for column in columns.values()))
    terms = [f'"{columns[name]}" = NEW."{columns[name]}"' for name in key.fields]
    terms += [f"{sql} = (SELECT {sql} FROM {new_row})" for sql in (_sql(model, each) for each in key.expressions)]
    if key.condition:
        condition = _sql(model, key.condition)
        terms += [f"({condition})", f"(SELECT {condition} FROM {new_row})"]
    return " AND ".join(terms)


def _collision(model: type[AppendOnly]) -> str:
    """When a new row takes a key of an old one, which INSERT OR REPLACE would delete without a trigger firing."""
    meta = model._meta
    same = [f'"{field.column}" = NEW."{field.column}"' for field in meta.fields if field.unique]
    same += [_same_key(model, key) for key in meta.constraints if isinstance(key, models.UniqueConstraint)]
    return " OR ".join(f"EXISTS (SELECT 1 FROM {meta.db_table} WHERE {terms})" for terms in same)


def _sqlite(model: type[AppendOnly]) -> dict[str, str]:
    table = model._meta.db_table
    refuse = f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
    on_collision = "BEGIN SELECT RAISE(IGNORE); END" if model.content_addressed else refuse
    return {
        "update": f"BEFORE UPDATE ON {table} WHEN {_forbidden_update(model, 'IS')} {refuse}",
        "delete": f"BEFORE DELETE ON {table} {refuse}",
        "replace": f"BEFORE INSERT ON {table} WHEN {_collision(model)} {on_collision}",
    }


def _postgresql(model: type[AppendOnly]) -> dict[str, str]:
    table, refuse = model._meta.db_table, "EXECUTE FUNCTION skillgene_refuse()"
    forbidden = _forbidden_update(model, "IS NOT DISTINCT FROM")
    return {
        "update": f"BEFORE UPDATE ON {table} FOR EACH ROW WHEN ({forbidden}) {refuse}",
        "delete": f"BEFORE DELETE ON {table} FOR EACH ROW {refuse}",
        "truncate": f"BEFORE TRUNCATE ON {table} {refuse}",
    }


def _triggers() -> Iterator[tuple[str, str, str]]:
    define = _sqlite if connection.vendor == "sqlite" else _postgresql
    tables = set(connection.introspection.table_names())
    for model in guarded_models():
        if (table := model._meta.db_table) in tables:
            for event, definition in define(model).items():
                yield table, f"{table}_no_{event}", definition


def drop_triggers() -> None:
    with connection.cursor() as cursor:
        for table, name, _ in _triggers():
            cursor.execute(f"DROP TRIGGER IF EXISTS {name}" + ("" if connection.vendor == "sqlite" else f" ON {table}"))


@transaction.atomic
def install_triggers(**_signal: Any) -> None:
    """Runs after every migrate, because SQLite drops a table's triggers when a migration rebuilds it."""
    drop_triggers()
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(REFUSE_FUNCTION)
        for _, name, definition in _triggers():
            cursor.execute(f"CREATE TRIGGER {name} {definition}")


@contextmanager
def rewriting(*tables: type[models.Model]) -> Iterator[None]:
    """Lets a purge update rows of history. The triggers are back before the commit, so nobody else finds them gone.

    On PostgreSQL, other writers of these tables wait until the outermost transaction ends.
    """
    guarded = [model for model in tables if issubclass(model, AppendOnly)]
    with transaction.atomic():
        _guard_updates(guarded, on=False)
        yield
        _guard_updates(guarded, on=True)


def _guard_updates(guarded: list[type[AppendOnly]], *, on: bool) -> None:
    if connection.vendor == "postgresql":
        # It cannot alter a table whose deferred checks are still to run.
        connection.check_constraints()
    for model in guarded:
        name = f"{model._meta.db_table}_no_update"
        if connection.vendor == "postgresql":
            run_sql(f"ALTER TABLE {model._meta.db_table} {'ENABLE' if on else 'DISABLE'} TRIGGER {name}")
        else:
            run_sql(f"CREATE TRIGGER {name} {_sqlite(model)['update']}" if on else f"DROP TRIGGER IF EXISTS {name}")


def missing_triggers() -> list[str]:
    listing = {
        "sqlite": "SELECT name FROM sqlite_master WHERE type = 'trigger'",
        "postgresql": "SELECT tgname FROM pg_trigger WHERE tgenabled <> 'D'",
    }
    with connection.cursor() as cursor:
        cursor.execute(listing[connection.vendor])
        present = {name for (name,) in cursor.fetchall()}
    return [name for _, name, _ in _triggers() if name not in present]
