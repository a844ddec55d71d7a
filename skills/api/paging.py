"""Lists, newest first. A page continues after the last item of the one before, so new rows shift nothing."""

from collections.abc import Sequence
from typing import Annotated, Any, Generic, TypeVar

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from ninja import Query
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from skills.api.bodies import answer
from skills.errors import Invalid

Item = TypeVar("Item")


class Page(TypedDict, Generic[Item]):
    items: list[Item]
    next: Annotated[str | None, Field(description="The next page's URL; null on the last.")]


class Paging(BaseModel):
    limit: int = Field(100, ge=1, le=1000)
    after: str = Field("", description="Where the page starts. Follow `next` rather than setting this.")


PagingQuery = Query[Paging]


def page_of(rows: QuerySet[Any, Any], paging: Paging, *, by: str = "pk", ties: bool = False) -> QuerySet[Any, Any]:
    """The page's rows in falling order of `by`, and one more if there is a next page. The id settles `ties`."""
    if paging.after:
        if not (last := rows.model._default_manager.filter(pk=paging.after).values_list(by, flat=True)[:1]):
            raise Invalid("after: is not from this list. Follow a page's `next`.")
        earlier = Q(**{f"{by}__lt": last[0]})
        rows = rows.filter(Q(**{f"{by}__lte": last[0]}) & (earlier | Q(pk__lt=paging.after)) if ties else earlier)
    return rows.order_by(f"-{by}", *(["-pk"] if ties else []))[: paging.limit + 1]


def answer_page(request: HttpRequest, items: Sequence[Any], paging: Paging, *, key: str) -> HttpResponse:
    """Answer with what `page_of` found. `key` names the id in each item."""
    following = None
    if len(items) > paging.limit:
        items, query = items[: paging.limit], request.GET.copy()
        query["after"] = items[-1][key]
        following = request.build_absolute_uri(f"?{query.urlencode()}")
    return answer({"items": items, "next": following})
