"""The triggers by which the database itself keeps history append-only."""

from collections.abc import Iterator
from typing import Any

from django.apps import apps
from django.db import connection, models, transaction

from skills.models.base import AppendOnly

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


def _collision(model: type[AppendOnly]) -> str:
    """When a new row takes a key of an old one, which INSERT OR REPLACE would delete without a trigger firing."""
    meta = model._meta
    columns = {field.name: field.column for field in meta.fields}
    keys: list[tuple[Any, Any]] = [([field.name], None) for field in meta.fields if field.unique]
    keys += [(key.fields, key.condition) for key in meta.constraints if isinstance(key, models.UniqueConstraint)]
    tests = []
    for fields, condition in keys:
        terms = [f'"{columns[name]}" = NEW."{columns[name]}"' for name in fields]
        terms += [f'"{flag}" AND NEW."{flag}"' for flag, _ in (condition.children if condition else [])]
        tests.append(f"EXISTS (SELECT 1 FROM {meta.db_table} WHERE {' AND '.join(terms)})")
    return " OR ".join(tests)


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


def missing_triggers() -> list[str]:
    listing = {
        "sqlite": "SELECT name FROM sqlite_master WHERE type = 'trigger'",
        "postgresql": "SELECT tgname FROM pg_trigger WHERE tgenabled <> 'D'",
    }
    with connection.cursor() as cursor:
        cursor.execute(listing[connection.vendor])
        present = {name for (name,) in cursor.fetchall()}
    return [name for _, name, _ in _triggers() if name not in present]
