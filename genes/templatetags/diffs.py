from typing import Any

from django import template
from django.utils.encoding import escape_uri_path
from django.utils.safestring import SafeString, mark_safe

from genes.diff import opens
from genes.diff.inline import text_html
from genes.models import GeneRevision
from genes.pages.viewer import Viewer

register = template.Library()


@register.inclusion_tag("diff/viewer.html", takes_context=True)
def diff(context: template.Context, old: GeneRevision | None, new: GeneRevision) -> dict[str, Any]:
    """The whole viewer. Without JavaScript, its links reload the current address with `open` added."""
    request = context["request"]
    query = request.GET.copy()
    opened = query.getlist("open")[-opens.MAX_OPENS :]
    query.setlist("open", opened)
    kept = query.urlencode(safe=":")
    page_url = f"{escape_uri_path(request.path)}?{kept}{'&' if kept else ''}"
    return Viewer(context["project"].slug, old or None, new, page_url, opens.by_file(opened)).context()


@register.filter
def visible(text: str) -> SafeString:
    """Escaped, with a marker for each hidden character."""
    return mark_safe(text_html(text))
