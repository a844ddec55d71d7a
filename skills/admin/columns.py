"""Works out from a model's fields what its admin shows, searches and filters by."""

import re
from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.db import models
from django.utils.text import Truncator

from skills.models import Project

MOST_COLUMNS = 6
CELL_LENGTH = 60

# A webhook's URL is a credential too.
_SECRET = re.compile(r"secret|password|digest|hashed|(?:^|_)url$|^(?:token|key|hash|token_hash|key_hash)$")
_LONG = re.compile(r"content$|description|body|text|output|stdout|stderr|traceback|payload|summary")
_HASH = re.compile(r"[0-9a-f]{40,}")

Model = type[models.Model]


def shown_fields(model: Model) -> list[models.Field]:
    """Every field but raw bytes and text whose name marks it as a secret."""
    return [
        field
        for field in model._meta.fields
        if not isinstance(field, models.BinaryField) and not (_is_text(field) and _SECRET.search(field.name))
    ]


def is_bulky(field: models.Field) -> bool:
    return isinstance(field, models.JSONField) or (_is_text(field) and bool(_LONG.search(field.name)))


def list_columns(model: Model) -> list[str]:
    """The first short fields, ending with the first time."""
    short = [field for field in shown_fields(model) if not (field.primary_key or is_bulky(field))]
    times = [field.name for field in short if isinstance(field, models.DateField)]
    return [field.name for field in short if field.name not in times][:MOST_COLUMNS] + times[:1]


def cell(model: Model, name: str) -> str | Callable[[models.Model], str]:
    """A `list_display` item that keeps free text and hashes short."""
    field = next((field for field in model._meta.fields if field.name == name), None)
    if not field or not _is_text(field) or field.choices:
        return name

    @admin.display(description=field.verbose_name, ordering=name)
    def shortened(row: models.Model) -> str:
        text = getattr(row, name) or ""
        return text[:12] if _HASH.fullmatch(text) else Truncator(text).chars(CELL_LENGTH)

    shortened.__name__ = name
    return shortened


def search_fields(model: Model) -> list[str]:
    own = [field.name for field in shown_fields(model) if _is_text(field) and not is_bulky(field)]
    linked = [
        f"{field.name}__{target.name}"
        for field in model._meta.fields
        if isinstance(field, models.ForeignKey) and not field.null
        for target in field.related_model._meta.fields
        if target.name in ("slug", "skill_slug")
    ]
    return [*own, *linked[:2]] or ["pk__iexact"]


def filters(model: Model) -> list[Any]:
    """Only filters whose choices are known without reading the table."""
    fields = shown_fields(model)
    fixed = [field.name for field in fields if field.choices or isinstance(field, models.BooleanField)]
    times = [field.name for field in fields if isinstance(field, models.DateField)]
    project = path_to(Project, model)
    return [*([project] if project else []), *fixed, *times[:1]]


def path_to(target: Model, model: Model, hops: int = 3) -> str:
    links = [field for field in model._meta.fields if isinstance(field, models.ForeignKey)] if hops else []
    if direct := [field.name for field in links if field.related_model is target]:
        return direct[0]
    paths = ((field.name, path_to(target, field.related_model, hops - 1)) for field in links if not field.null)
    return next((f"{name}__{rest}" for name, rest in paths if rest), "")


def _is_text(field: models.Field) -> bool:
    return isinstance(field, models.CharField | models.TextField)
