import random
import time
from typing import Any, ClassVar

from django.db import models

from skills.models.quick import QuickModel


def new_id() -> str:
    """An opaque id, and no secret. It starts with the time, so new rows land at the end of an index."""
    return f"{time.time_ns() // 1000:014x}{random.getrandbits(40):010x}"


def id_field() -> "models.TextField[str, str]":
    return models.TextField(primary_key=True, default=new_id, editable=False)


class AppendOnly(QuickModel):
    """A table whose rows the database refuses to change or delete; see skills.triggers."""

    # The only update allowed, as a column and the SQL value that it may take.
    one_way: ClassVar[tuple[str, str] | None] = None
    # A row with the same key is the same row, so storing it again is no error.
    content_addressed: ClassVar[bool] = False

    class Meta:
        abstract = True

    def save(self, **options: Any) -> None:
        super().save(**{**options, "force_insert": True})
