from typing import Any

from django.db.models import Func


class Alphabetical(Func):
    """The same order on both databases, whatever their locale. An index on it serves a list sorted by it."""

    function = "LOWER"

    def as_postgresql(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, template='LOWER(%(expressions)s COLLATE "C")', **extra)
