"""The rows of waiting revisions, which the queue and a commit's page share."""

from typing import Any

from django.core.paginator import Page

from genes.pages.base import PageRequest
from genes.review import by_rule, load_flags, load_items

# With more new lines than this, the page comes first and its risk flags follow.
MAX_LINES_SCANNED_AT_ONCE = 500


def items_context(request: PageRequest, page: "Page[str]") -> dict[str, Any]:
    items = load_items(list(page))
    # Moving within a commit finds the flags cached, and showing them at once keeps the page still.
    wanted = "flags" in request.GET or request.htmx.boosted
    late = not wanted and sum(item.size.added for item in items) > MAX_LINES_SCANNED_AT_ONCE
    if not late:
        load_flags(items)
    return {"page": page, "items": items, "late_flags": late, "flagged": by_rule(items)}
