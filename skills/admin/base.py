"""A read-only admin that suits any table, however large."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.text import capfirst

from skills.admin import columns
from skills.admin.lists import NearPaginator, TableList
from skills.admin.sites import site
from skills.models import Project

FEW_MATCHES = 500


class TableAdmin(admin.ModelAdmin):
    """Whatever a subclass leaves unset is worked out from the model."""

    columns: list[str] = []
    # Relations that a row's name or cells follow beyond its own columns.
    prefetch: list[str] = []
    # The parameters of the filters that an index serves.
    indexed_filters: list[str] = []

    change_form_template = "admin/table_row.html"
    change_list_template = "admin/table_list.html"
    list_per_page = 50
    # Related rows are fetched for one page; a join would be sorted along with the whole table.
    list_select_related = ()
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def __init__(self, model: type[Model], admin_site: admin.AdminSite) -> None:
        super().__init__(model, admin_site)
        names = self.columns or columns.list_columns(model)
        self.list_display = ["__str__", *(columns.cell(model, name) for name in names)]
        self.list_filter = self.list_filter or columns.filters(model)  # type: ignore[misc]
        self.search_fields = self.search_fields or columns.search_fields(model)  # type: ignore[misc]
        self.fields = [*(field.name for field in columns.shown_fields(model)), *self.readonly_fields]  # type: ignore[misc]
        self.prefetch = [*self.prefetch, *(f.name for f in model._meta.fields if f.is_relation and f.name in names)]
        self.indexed_filters = [*self.indexed_filters, f"{columns.path_to(Project, model)}__project_uuid__exact"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def get_changelist(self, request: HttpRequest, **options: Any) -> type[TableList]:
        return TableList

    def get_ordering(self, request: HttpRequest) -> Any:
        return self.ordering or self.opts.ordering or ["-pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        light = [field.name for field in columns.shown_fields(self.model) if not columns.is_bulky(field)]
        rows = super().get_queryset(request).only(*light)
        return rows.prefetch_related(*self.prefetch)

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        if not (term := search_term.strip()):
            return queryset, False
        if (named := self.named(queryset, term)) is not None:
            return named, False
        found, repeats = super().get_search_results(request, queryset, term)
        # Few matches mean that all rows are read. With their keys, counting and paging need not read them again.
        keys = list(found.prefetch_related(None).order_by("-pk").values_list("pk", flat=True)[: FEW_MATCHES + 1])
        return (found, repeats) if len(keys) > FEW_MATCHES else (queryset.filter(pk__in=keys), False)

    def named(self, rows: QuerySet, term: str) -> QuerySet | None:
        """The rows that an index finds for this term. With None, the term is looked for in `search_fields`."""
        return None

    def get_paginator(self, request: HttpRequest, queryset: QuerySet, per_page: int, *_: Any, **__: Any) -> Paginator:
        paginator, page = NearPaginator(queryset, per_page), request.GET.get("p", "")
        paginator.horizon += per_page * (int(page) - 1) if page.isdecimal() and len(page) < 9 else 0
        return paginator

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return super().changelist_view(request, {"title": capfirst(self.opts.verbose_name_plural)})

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **options: Any
    ) -> HttpResponse:
        context["row_actions"] = self.get_action_choices(request, [])
        context["related_lists"] = list(self._related_lists(context["original"]))
        return super().render_change_form(request, context, *args, **options)

    def _related_lists(self, row: Model) -> Iterator[tuple[str, str]]:
        relations = [rel for rel in self.opts.related_objects if site.is_registered(rel.related_model)]
        for relation in relations:
            meta, field = relation.related_model._meta, relation.field
            twice = [self.model, *(other.related_model for other in relations)].count(relation.related_model) > 1
            label = f"{meta.verbose_name_plural} by {field.verbose_name}" if twice else meta.verbose_name_plural
            listing = reverse(f"admin:{meta.app_label}_{meta.model_name}_changelist")
            yield str(label), f"{listing}?{urlencode({field.name: row.pk})}"


def register_the_rest(models: Iterable[type[Model]], kind: type[TableAdmin] = TableAdmin) -> None:
    site.register([model for model in models if not site.is_registered(model)], kind)
