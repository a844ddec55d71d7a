"""A base for the models whose rows are made by the thousand, or on every write."""

from collections.abc import Callable, Collection
from functools import cache
from typing import Any, NamedTuple, Self

from django.db import models
from django.db.models.base import ModelState


class _Layout(NamedTuple):
    constants: dict[str, Any]
    made: list[tuple[str, Callable[[], Any]]]  # Defaults that are made anew for each row.


class QuickModel(models.Model):
    """Django's constructor sends two signals that nothing here hears, and takes longer than storing the row."""

    class Meta:
        abstract = True

    def __init__(self, *values: Any, **given: Any) -> None:
        if values:
            super().__init__(*values, **given)
            return
        constants, made = _layout(type(self))
        columns = self.__dict__
        columns.update(constants, _state=ModelState())
        for name, make in made:
            if name not in given:
                columns[name] = make()
        for name, value in given.items():
            if name in constants:
                columns[name] = value
            elif hasattr(type(self), name):
                setattr(self, name, value)
            else:
                raise TypeError(f"{type(self).__name__} has no field {name!r}")

    @classmethod
    def from_db(cls, db: str | None, field_names: Collection[str], values: Collection[Any]) -> Self:  # type: ignore[override]
        row = cls.__new__(cls)
        row.__dict__.update(zip(field_names, values, strict=True), _state=ModelState())
        row._state.adding, row._state.db = False, db
        return row


@cache
def _layout(model: type[models.Model]) -> _Layout:
    fields = model._meta.concrete_fields
    made = [(field.attname, field.default) for field in fields if field.has_default() and callable(field.default)]
    return _Layout({field.attname: field.get_default() for field in fields}, made)
