"""What keeps an admin list quick, however large its table."""

from functools import cached_property
from typing import Any

from django.contrib.admin.views.main import ORDER_VAR, ChangeList
from django.core.paginator import Paginator
from django.db.models import AutoField, QuerySet
from django.http import HttpRequest

from skills.models.base import new_id

ROWS_COUNTED_AHEAD = 2_000
ROWS_SCANNED = 10_000
EVERY_ROW = "every_row"


class NearPaginator(Paginator):
    """Counts only as far as `horizon`, which moves on with the page."""

    object_list: QuerySet
    horizon = ROWS_COUNTED_AHEAD

    @cached_property
    def count(self) -> int:
        return self.object_list.order_by().values("pk")[: self.horizon].count()


class TableList(ChangeList):
    """A search, sort or filter that no index serves covers the last rows by key, until every row is asked for.

    Indexing each column instead would slow down every write, for a page that is seldom opened.
    """

    model_admin: Any
    most = ROWS_SCANNED

    def get_filters_params(self, params: dict[str, Any] | None = None) -> dict[str, Any]:
        return {name: value for name, value in super().get_filters_params(params).items() if name != EVERY_ROW}

    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet:
        if self.left_out is not None:
            self.root_queryset = self.root_queryset.filter(pk__gt=self.left_out)
        return super().get_queryset(request, exclude_parameters)

    @cached_property
    def left_out(self) -> Any:
        """The highest key of the rows that are not covered, if there are any."""
        if EVERY_ROW in self.params or not self._scans():
            return None
        keys = self.model._default_manager.order_by("-pk").values_list("pk", flat=True)
        return next(iter(keys[self.most : self.most + 1]), None)

    def _scans(self) -> bool:
        term, filters = self.query.strip(), self.get_filters_params().keys()
        related = filters & {field.name for field in self.opts.fields if field.is_relation}
        if related or (term and self.model_admin.named(self.root_queryset, term) is not None):
            return False
        return bool(term or ORDER_VAR in self.params or filters - {*self.model_admin.indexed_filters})

    @property
    def keys_rise(self) -> bool:
        return isinstance(self.opts.pk, AutoField) or self.opts.pk.default is new_id

    @property
    def every_row_address(self) -> str:
        return self.get_query_string({EVERY_ROW: 1})
