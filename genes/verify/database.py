"""The database's own soundness, and the guards that it enforces for us."""

from collections.abc import Iterator

from django.apps import apps
from django.db import connection
from django.db.models import Exists, ForeignKey, Model, OuterRef

from skills.triggers import missing_triggers

CACHE_KB = 64 * 1024


def _models() -> list[type[Model]]:
    return [model for label in ("skills", "genes") for model in apps.get_app_config(label).get_models()]


def check_file() -> Iterator[str]:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            # The checks look rows up all over the file, which the default 2 MB would read again and again.
            cursor.execute(f"PRAGMA cache_size = -{CACHE_KB}")
            cursor.execute("PRAGMA integrity_check")
            yield from (f"SQLite reports: {message}" for (message,) in cursor.fetchall() if message != "ok")


def check_guards() -> Iterator[str]:
    for name in missing_triggers():
        yield f"Trigger {name} is missing, so history can be rewritten. `skillgene migrate` installs it again."
    for model in _models():
        with connection.cursor() as cursor:
            present = connection.introspection.get_constraints(cursor, model._meta.db_table)
        yield from (
            f"Constraint {rule.name} is missing." for rule in model._meta.constraints if rule.name not in present
        )


def check_references() -> Iterator[str]:
    for model in _models():
        for field in model._meta.fields:
            if isinstance(field, ForeignKey):
                target = field.related_model._base_manager.filter(pk=OuterRef(field.attname))
                dangling = model._base_manager.filter(~Exists(target), **{f"{field.attname}__isnull": False})
                for key, value in dangling.values_list("pk", field.attname).iterator():
                    yield f"{model.__name__} {key}: its {field.verbose_name} {value} does not exist."
