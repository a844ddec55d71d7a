"""Brings the database up to date before a command uses it."""

from pathlib import Path

from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection, transaction

from skills.outages import explain, outage

# Any fixed number: it names the PostgreSQL advisory lock under which servers take turns.
MIGRATION_LOCK = 0x536B696C6C


def ensure_schema() -> None:
    """Apply pending migrations. With none pending this costs one query and imports no migration."""
    if is_current():
        return
    try:
        _migrate()
    except DatabaseError as error:
        raise CommandError(explain(error) if outage(error) else f"Could not prepare the database: {error}") from error


def is_current() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT app, name FROM django_migrations")
            return _shipped() <= set(cursor.fetchall())
    except DatabaseError:
        return False


def _shipped() -> set[tuple[str, str]]:
    return {
        (app.label, file.stem) for app in apps.get_app_configs() for file in Path(app.path).glob("migrations/0*.py")
    }


def _migrate() -> None:
    # One transaction holds all migrations and the triggers that follow them, so a kill leaves no half schema, and a
    # second process waits here and then finds nothing to do. SQLite cannot switch its checks off inside a transaction.
    with connection.constraint_checks_disabled(), transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SET LOCAL lock_timeout = 0")
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [MIGRATION_LOCK])
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
