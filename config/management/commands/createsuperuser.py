from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from config.schema import ensure_schema


class Command(createsuperuser.Command):
    """Django's own command, able to run on a new data folder."""

    def execute(self, *args: Any, **options: Any) -> Any:
        ensure_schema()
        return super().execute(*args, **options)
