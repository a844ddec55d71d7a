from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from django.db.models import F, Q, QuerySet, TextField, Value
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact
from tqdm import tqdm

T = TypeVar("T")
BATCH = 500
# Each fault, with the condition that finds it.
Rules = dict[str, Any]


def batches(items: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    stream = iter(items)
    while batch := list(islice(stream, size)):
        yield batch


def streamed(rows: QuerySet, at_once: int) -> Iterable[Any]:
    """The rows, a few at a time, with a progress bar on a terminal."""
    bar = tqdm(rows.iterator(at_once), unit=" rows", unit_scale=True, disable=None, leave=False, delay=0.5)
    if not bar.disable:
        bar.total = rows.count()
    return bar


def differs(field: str, other: Any) -> Q:
    """True where two text values differ, with null equal to null. `other` is a field's name or an expression."""
    sides = (F(side) if isinstance(side, str) else side for side in (field, other))
    return ~Q(Exact(*(Coalesce(side, Value(""), output_field=TextField()) for side in sides)))


def broken(rows: QuerySet, label: str, fields: list[str], rules: Rules) -> Iterator[str]:
    """A line for each row that matches a rule, named by formatting `label` with its `fields`."""
    for fault, condition in rules.items():
        for values in rows.filter(condition).values_list(*fields).iterator():
            yield f"{label.format(*values)}: {fault}."
