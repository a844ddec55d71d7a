"""The review queue."""

from itertools import groupby
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.urls import path

from genes.pages import review_decide
from genes.pages.base import PageRequest, project_page, show
from genes.pages.review_items import items_context
from genes.review import troubled, waiting

PER_PAGE = 40
MAX_TROUBLED = 20


@project_page()
def queue(request: PageRequest) -> HttpResponse:
    genes = waiting(request.project)
    page = Paginator(genes.values_list("pk", flat=True), PER_PAGE).get_page(request.GET.get("page"))
    context: dict[str, Any] = items_context(request, page)
    if request.htmx and "flags" in request.GET:
        return show(request, "review/late_flags.html", context)
    shown = genes.filter(waiting_commit__in={item.commit for item in context["items"]}).order_by()
    per_commit = dict(shown.values_list("waiting_commit").annotate(skills=Count("*")))
    groups = groupby(context["items"], key=lambda item: (item.commit, item.commit or item.new.pk))
    context |= {
        "groups": [(commit, per_commit.get(commit, 1) if commit else 1, list(items)) for (commit, _), items in groups],
        "troubled": Paginator(troubled(request.project), MAX_TROUBLED).get_page(request.GET.get("troubled")),
        "failing": list(request.project.repositories.filter(connected=True).exclude(last_error="").order_by("pk")),
    }
    return show(request, "review/queue.html", context)


urlpatterns = [path("review/", queue, name="review"), *review_decide.urlpatterns]
