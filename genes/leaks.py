"""Finds a secret in every file and every column of text. It is compared here, so no database log gets to see it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import zstandard
from django.apps import apps
from django.db import models

from skills.models import Blob

# Few, because one row may hold 50 MB.
ROWS_AT_ONCE = 20
TEXT_FIELDS = (models.TextField, models.CharField, models.JSONField)


class Cell(NamedTuple):
    model: type[models.Model]
    pk: Any
    column: str


def blobs_holding(secret: str) -> list[str]:
    spellings = [secret.encode(encoding) for encoding in ("utf-8", "utf-16-le", "utf-16-be")]
    stored = Blob.objects.filter(data__isnull=False).values_list("pk", "data").iterator(ROWS_AT_ONCE)
    files = ((sha256, zstandard.decompress(packed)) for sha256, packed in stored if packed)
    return sorted(sha256 for sha256, data in files if any(spelling in data for spelling in spellings))


def cells_holding(secret: str) -> Iterator[Cell]:
    for model in apps.get_models():
        columns = [field.name for field in model._meta.concrete_fields if isinstance(field, TEXT_FIELDS)]
        for pk, *values in model._base_manager.values_list("pk", *columns).iterator(ROWS_AT_ONCE * 10):
            yield from (Cell(model, pk, c) for c, value in zip(columns, values, strict=True) if _holds(value, secret))


def _holds(value: Any, secret: str) -> bool:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return any(_holds(item, secret) for item in value)
    return isinstance(value, str) and secret in value


def replaced(value: Any, secret: str, mark: str) -> Any:
    """Text or JSON, with `mark` wherever the secret was."""
    if isinstance(value, dict):
        return {key.replace(secret, mark): replaced(item, secret, mark) for key, item in value.items()}
    if isinstance(value, list):
        return [replaced(item, secret, mark) for item in value]
    return value.replace(secret, mark) if isinstance(value, str) else value
